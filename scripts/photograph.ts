// Saves a terminal's screen as a picture, cell by cell.

const CELL = { width: 9, height: 19 }
/** For programs that draw in the terminal's own colours. */
const THEMES = {
  dark: { text: "#eee", page: "#0a0a0a", ansi: "#222 #e06c75 #7fd88f #e5c07b #5c9cf5 #c678dd #56b6c2 #eee" },
  light: { text: "#1f2328", page: "#fff", ansi: "#24292f #cf222e #116329 #9a6700 #0969da #8250df #1b7c83 #6e7781" },
}

function colour(value, isRGB, isDefault, fallback, theme) {
  if (isDefault) return fallback
  return isRGB ? `#${value.toString(16).padStart(6, "0")}` : theme.ansi.split(" ")[value % 8]
}

function cellHTML(cell, theme) {
  const fg = colour(cell.getFgColor(), cell.isFgRGB(), cell.isFgDefault(), theme.text, theme)
  const bg = colour(cell.getBgColor(), cell.isBgRGB(), cell.isBgDefault(), theme.page, theme)
  const style = `width:${cell.getWidth() * CELL.width}px;color:${cell.isDim() ? `color-mix(in srgb, ${fg} 60%, ${bg})` : fg};background:${bg};font-weight:${cell.isBold() ? 700 : 400}`
  // The font lacks the small square of OpenCode's spinner.
  return `<i style="${style}">${Bun.escapeHTML(cell.getChars().replace("⬝", "·"))}</i>`
}

export async function photograph(browser, { screen }, path, theme = "dark", margin = 0) {
  const buffer = screen.buffer.active
  const rows = Array.from({ length: screen.rows }, (_, row) =>
    Array.from({ length: screen.cols }, (_, col) =>
      cellHTML(buffer.getLine(buffer.viewportY + row).getCell(col), THEMES[theme]),
    ),
  )
  const viewport = { width: screen.cols * CELL.width + 2 * margin, height: screen.rows * CELL.height + 2 * margin }
  const page = await browser.newPage({ viewport, deviceScaleFactor: 2 })
  await page.setContent(`<style>
    body { margin: ${margin}px; background: ${THEMES[theme].page}; font: 15px/${CELL.height}px "DejaVu Sans Mono", monospace }
    div { display: flex; height: ${CELL.height}px } i { flex: none; font-style: normal; white-space: pre }
  </style>${rows.map((cells) => `<div>${cells.join("")}</div>`).join("")}`)
  await page.screenshot({ path })
  await page.close()
}
