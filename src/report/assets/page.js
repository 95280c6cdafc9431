// Runs in the report's page. It adds sorting, filtering and tooltips; the page reads without it.

const NEAR_PX = 30

/** The page has true minus signs, and a keyboard has none. */
function asTyped(text) {
  return text.toLowerCase().replaceAll("−", "-")
}

function enableFilter(table, controls) {
  const rows = [...table.tBodies[0].rows]
  const tags = rows.map((row) => row.dataset.tags.split(","))
  // Not the narrow layout's copy of the columns, whose headings would match every row.
  const texts = rows.map((row, index) => {
    const parts = [...row.cells].flatMap((cell) => [...cell.childNodes]).filter((node) => node.className !== "narrow")
    return [...tags[index], ...parts.map((node) => node.textContent)].join(" ").toLowerCase()
  })
  const typed = texts.map(asTyped)
  const [search, outcome, tally, printed] = controls.children

  function filter() {
    const words = asTyped(search.value).split(/\s+/)
    rows.forEach((row, index) => {
      const fits = words.every((word) => typed[index].includes(word))
      row.hidden = !fits || (outcome.value !== "" && !tags[index].includes(outcome.value))
    })
    tally.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`
    const active = [outcome.value && outcome.selectedOptions[0].text, search.value && `“${search.value}”`].filter(
      Boolean,
    )
    printed.textContent = active.length > 0 ? `Filtered by ${active.join(" and ")}` : ""
  }

  /** A link must not lead to a row that the filter hides. */
  function revealTarget({ target }) {
    const link = target.closest("a[href^='#run-']")
    if (!link || !document.getElementById(link.hash.slice(1))?.hidden) return
    search.value = ""
    outcome.value = ""
    filter()
  }

  controls.addEventListener("input", filter)
  document.addEventListener("click", revealTarget)
  // After Back, the browser fills in the controls again and sends no input event.
  addEventListener("pageshow", () => setTimeout(filter))
  controls.hidden = false
  filter()
}

function enableSorting(table) {
  const body = table.tBodies[0]
  const rows = [...body.rows]
  const headings = [...table.tHead.rows[0].cells]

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
    // The headings stick to the window's top, so the first rows may lie far above them.
    if (table.getBoundingClientRect().top < 0) table.scrollIntoView()
  }

  headings[0].setAttribute("aria-sort", "ascending")
  for (const heading of headings) {
    // Not a <button>, which Chromium leaves blank when it repeats the headings on a later printed page.
    Object.assign(heading.firstChild, { role: "button", tabIndex: 0 })
    heading.addEventListener("click", () => sort(heading))
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return
      event.preventDefault()
      sort(heading)
    })
  }
}

function enableStickyHeadings(table) {
  const box = table.parentElement
  const observer = new ResizeObserver(() => box.classList.toggle("fits", table.offsetWidth <= box.clientWidth + 1))
  for (const element of [box, table]) observer.observe(element)
}

function enablePlot(plot, plotIndex) {
  const marks = [...plot.querySelectorAll(".mark")]
  const tooltip = plot.appendChild(Object.assign(document.createElement("div"), { className: "tooltip", hidden: true }))
  const title = tooltip.appendChild(document.createElement("b"))
  const detail = tooltip.appendChild(document.createElement("span"))

  // The marks are small, so the pointer means the nearest one: a finger can hit that.
  function markNear({ clientX, clientY }) {
    const frame = plot.getBoundingClientRect()
    const distances = marks.map((mark) =>
      Math.hypot(frame.x + mark.offsetLeft - clientX, frame.y + mark.offsetTop - clientY),
    )
    const least = Math.min(...distances)
    return least <= NEAR_PX ? marks[distances.indexOf(least)] : undefined
  }

  let described

  function describe(mark) {
    described = mark
    tooltip.hidden = !mark
    if (!mark) return
    ;[title.textContent, detail.textContent] = mark.ariaLabel.split("\n")
    const left = Math.min(mark.offsetLeft - tooltip.offsetWidth / 2, plot.offsetWidth - tooltip.offsetWidth)
    tooltip.style.translate = `${Math.max(0, left)}px ${mark.offsetTop - tooltip.offsetHeight - 12}px`
  }

  // A chart is one stop for Tab, however many marks it has. The arrow keys move within it.
  function makeTabStop(stop) {
    for (const mark of marks) mark.tabIndex = mark === stop ? 0 : -1
  }

  plot.addEventListener("keydown", (event) => {
    const at = marks.indexOf(event.target)
    const next = marks[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: marks.length - 1 }[event.key]]
    if (event.key === "Escape") describe(undefined)
    if (!next || event.altKey || event.metaKey) return
    event.preventDefault()
    next.focus()
  })
  plot.addEventListener("focusin", ({ target }) => {
    makeTabStop(target)
    describe(target)
  })
  // Where marks overlap, the one on top is not always the nearest. A click means the one that the tooltip names.
  plot.addEventListener("mousedown", (event) => event.preventDefault())
  plot.addEventListener("click", (event) => {
    const isOnMark = marks.includes(event.target)
    const meant = event.detail > 0 ? (described ?? markNear(event)) : event.target
    if (isOnMark && meant === event.target) {
      history.replaceState({ plotIndex, markIndex: marks.indexOf(meant) }, "")
      return
    }
    event.preventDefault()
    // A finger has no hover, so a tap beside a mark only describes it.
    if (isOnMark || event.pointerType === "mouse") meant?.click()
  })
  // After Back, once the browser has moved the focus itself.
  addEventListener("popstate", ({ state }) => {
    if (state?.plotIndex === plotIndex) setTimeout(() => marks[state.markIndex].focus({ preventScroll: true }))
  })
  for (const type of ["pointermove", "pointerdown"]) plot.addEventListener(type, (event) => describe(markNear(event)))
  for (const type of ["mouseleave", "focusout"]) plot.addEventListener(type, () => describe(undefined))
  makeTabStop(plot.querySelector(".mark.top") ?? marks[0])
}

const table = document.querySelector("#experiments table")
if (table) {
  enableFilter(table, document.querySelector(".controls"))
  enableSorting(table)
  enableStickyHeadings(table)
}
document.querySelectorAll(".plot").forEach(enablePlot)
// On paper nothing can be unfolded. A patch is printed if the reader has opened it.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details:not(.patch)")) fold.open = true
})
