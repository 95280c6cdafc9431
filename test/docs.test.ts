import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fromMarkdown } from "mdast-util-from-markdown"
import { ROOT } from "./harness/home.ts"

const PAGES = ["*.md", "{docs,skills}/**/*.md"].flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)])

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)]
const NODES = new Map(PAGES.map((page) => [page, flatten(fromMarkdown(readFileSync(join(ROOT, page))))]))
const nodesOf = (page) => NODES.get(page)
const textOf = (node) => node.value ?? node.children.map(textOf).join("")

/** As GitHub makes them. */
function anchorsOf(page) {
  return nodesOf(page)
    .filter(({ type }) => type === "heading")
    .map((heading) =>
      textOf(heading)
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, "")
        .replaceAll(" ", "-"),
    )
}

function linksOf(page) {
  return nodesOf(page)
    .filter(({ url }) => url && !URL.canParse(url))
    .map(({ url }) => url.split("#"))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }))
}

test.each(PAGES)("every relative link in %s leads to a file, and to its heading", (page) => {
  const resolves = ({ file, anchor }) => existsSync(join(ROOT, file)) && (!anchor || anchorsOf(file).includes(anchor))
  expect(linksOf(page).filter((link) => !resolves(link))).toEqual([])
})

test("the README leads to every page of the manual", () => {
  const linked = linksOf("README.md").map(({ file }) => file)
  expect(linked).toEqual(expect.arrayContaining(PAGES.filter((page) => page.startsWith("docs"))))
})

test("the paths that the architecture and the host traps name are there", () => {
  const paths = ["docs/architecture.md", "docs/host-traps.md"]
    .flatMap(nodesOf)
    .filter(({ type, value }) => type === "inlineCode" && /^\w+(\/[\w-]+)+\.ts$/.test(value))
    .map(({ value }) => value)
  expect(paths).toContain("proof/standing.ts")
  expect(paths.filter((path) => !existsSync(join(ROOT, "src", path)))).toEqual([])
})
