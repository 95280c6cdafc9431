// Saves a terminal's screen as a picture, cell by cell.

const CELL = { width: 9, height: 19 }
const ANSI = ["#222", "#e06c75", "#7fd88f", "#e5c07b", "#5c9cf5", "#c678dd", "#56b6c2", "#eee"]

function colour(value, isRGB, isDefault, fallback) {
  if (isDefault) return fallback
  return isRGB ? `#${value.toString(16).padStart(6, "0")}` : ANSI[value % 8]
}

function cellHTML(cell) {
  const fg = colour(cell.getFgColor(), cell.isFgRGB(), cell.isFgDefault(), "#eee")
  const bg = colour(cell.getBgColor(), cell.isBgRGB(), cell.isBgDefault(), "#0a0a0a")
  const style = `width:${cell.getWidth() * CELL.width}px;color:${fg};background:${bg};font-weight:${cell.isBold() ? 700 : 400}`
  return `<i style="${style}">${Bun.escapeHTML(cell.getChars())}</i>`
}

export async function photograph(browser, { screen }, path) {
  const buffer = screen.buffer.active
  const rows = Array.from({ length: screen.rows }, (_, row) =>
    Array.from({ length: screen.cols }, (_, col) => cellHTML(buffer.getLine(buffer.viewportY + row).getCell(col))),
  )
  const viewport = { width: screen.cols * CELL.width, height: screen.rows * CELL.height }
  const page = await browser.newPage({ viewport, deviceScaleFactor: 2 })
  await page.setContent(`<style>
    body { margin: 0; font: 15px/${CELL.height}px "DejaVu Sans Mono", monospace }
    div { display: flex; height: ${CELL.height}px } i { flex: none; font-style: normal; white-space: pre }
  </style>${rows.map((cells) => `<div>${cells.join("")}</div>`).join("")}`)
  await page.screenshot({ path })
  await page.close()
}
