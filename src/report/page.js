// Runs in the report's page.

function enableTable(table, controls) {
  const body = table.tBodies[0]
  const rows = [...body.rows]
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" "))
  const [search, outcome, tally] = controls.children

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/)
    rows.forEach((row, index) => {
      const fits = words.every((word) => texts[index].includes(word))
      row.hidden = !fits || (outcome.value !== "" && row.dataset.outcome !== outcome.value)
    })
    tally.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`
  }

  // Rows without a value stay last, whichever way the rest go.
  function sort(heading) {
    const flipped = { ascending: "descending", descending: "ascending" }
    const order = flipped[heading.getAttribute("aria-sort")] ?? heading.dataset.first
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort")
    heading.setAttribute("aria-sort", order)
    const key = (row) => row.cells[heading.cellIndex].dataset.key
    const compare = heading.matches(".number") ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare
    const sign = order === "ascending" ? 1 : -1
    body.append(...[...rows].sort((a, b) => !key(a) - !key(b) || sign * compare(key(a), key(b))))
  }

  table.tHead.rows[0].cells[0].setAttribute("aria-sort", "ascending")
  for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sort(heading))
  controls.addEventListener("input", filter)
  controls.hidden = false
  filter()
}

// The marks are small, so the tooltip goes to the nearest one: a finger can hit that.
function enableTooltip(plot) {
  const marks = [...plot.querySelectorAll("[data-tip]")]
  const tooltip = plot.appendChild(Object.assign(document.createElement("div"), { className: "tooltip", hidden: true }))
  const name = tooltip.appendChild(document.createElement("b"))
  const detail = tooltip.appendChild(document.createElement("span"))

  function show({ clientX, clientY }) {
    const places = marks.map((mark) => {
      const box = mark.getBoundingClientRect()
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2]
      return { mark, x, y, distance: Math.hypot(x - clientX, y - clientY) }
    })
    const { mark, x, y, distance } = places.reduce((a, b) => (b.distance < a.distance ? b : a))
    tooltip.hidden = distance > 40
    name.textContent = mark.dataset.name
    detail.textContent = mark.dataset.tip
    const frame = plot.getBoundingClientRect()
    const left = Math.min(x - frame.x - tooltip.offsetWidth / 2, frame.width - tooltip.offsetWidth)
    tooltip.style.translate = `${Math.max(0, left)}px ${y - frame.y - tooltip.offsetHeight - 12}px`
  }

  plot.addEventListener("pointermove", show)
  plot.addEventListener("pointerdown", show)
  plot.addEventListener("mouseleave", () => tooltip.toggleAttribute("hidden", true))
}

const table = document.querySelector("table")
if (table) enableTable(table, document.querySelector(".controls"))
document.querySelectorAll(".plot").forEach(enableTooltip)
