// How package managers are called, and where runners keep their settings.
import { programName } from "./programs.ts"

export const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/
const FOLDER_OPTIONS = ["--prefix", "-C", "--dir", "--cwd"]
const OPTIONS_WITH_VALUE = [...FOLDER_OPTIONS, "--workspace", "--filter", "-F", "--loglevel"]
/** Programs that start a runner which is named among their arguments. */
const LAUNCHER = /^(?:python[\d.]*|py|uv|uvx|poetry|pipenv|pdm|hatch|coverage|c8|nyc|node)$/

interface Settings {
  files: string[]
  /** The runner's part of a file that other tools share. */
  section?: (name: string, text: string) => string | undefined
  folderOptions?: string[]
  fileOptions?: string[]
}

const endings = (stem: string) => "js cjs mjs ts cts mts json".split(" ").map((ending) => `${stem}.${ending}`)

function fieldOfPackage(field: string): Settings["section"] {
  return (name, text) => (name === "package.json" ? JSON.stringify(packageField(text, field)) : text)
}

/** The tables of an INI or TOML file whose heading matches. */
function tables(heading: RegExp): Settings["section"] {
  return (_, text) =>
    text
      .split(/^(?=\[)/m)
      .filter((table) => heading.test(table))
      .map((table) => table.trim())
      .join("\n")
}

const SETTINGS = new Map<string, Settings>(
  Object.entries({
    make: {
      files: ["GNUmakefile", "Makefile", "makefile"],
      folderOptions: ["-C", "--directory"],
      fileOptions: ["-f", "--file"],
    },
    just: { files: ["justfile", "Justfile", ".justfile"], fileOptions: ["-f", "--justfile"] },
    jest: {
      files: [...endings("jest.config"), "package.json"],
      section: fieldOfPackage("jest"),
      fileOptions: ["-c", "--config"],
    },
    vitest: {
      files: [...endings("vitest.config"), ...endings("vitest.workspace"), ...endings("vite.config")],
      // Vite's file is also the build's, so it counts only from its `test` key on.
      section: (name, text) => (name.startsWith("vite.") ? /\btest\s*:.*/s.exec(text)?.[0] : text),
      fileOptions: ["-c", "--config"],
    },
    mocha: {
      files: [...endings(".mocharc"), ".mocharc.jsonc", ".mocharc.yml", ".mocharc.yaml", "package.json"],
      section: fieldOfPackage("mocha"),
      fileOptions: ["--config"],
    },
    pytest: {
      files: ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"],
      section: tables(/^\[(?:tool[.:])?pytest/),
      fileOptions: ["-c"],
    },
    tox: {
      files: ["tox.ini", "pyproject.toml"],
      section: tables(/^\[(?:tool\.tox|tox|testenv|pytest)/),
      fileOptions: ["-c"],
    },
    "bun test": { files: ["bunfig.toml"], section: tables(/^\[test/) },
  } satisfies Record<string, Settings>),
)

export function settingsOf(words: readonly string[]): Settings[] {
  const [program = "", ...args] = words.map(programName)
  const runners = LAUNCHER.test(program) ? args : [program, `${program} ${args[0]}`]
  return runners.flatMap((runner) => SETTINGS.get(runner) ?? [])
}

export function flagValue(words: readonly string[], options: readonly string[]): string | undefined {
  for (const [index, word] of words.entries()) {
    if (options.includes(word)) return words[index + 1]
    if (options.some((option) => word.startsWith(`${option}=`))) return word.slice(word.indexOf("=") + 1)
  }
  return undefined
}

/** `rest` is the command that runs if there is no such script. */
export function packageCall(words: readonly string[]): { prefix?: string; script?: string; rest: readonly string[] } {
  const program = programName(words[0])
  const folderOptions = program === "npm" ? [...FOLDER_OPTIONS, "-w", "--workspace"] : FOLDER_OPTIONS
  const prefix = flagValue(words, folderOptions)
  const valued = [...OPTIONS_WITH_VALUE, ...folderOptions]
  const isName = (index: number) =>
    index > 0 && !words[index]?.startsWith("-") && !valued.includes(words[index - 1] ?? "")
  const [first = words.length, second = words.length] = [...words.keys()].filter(isName)
  const verb = words[first] ?? ""
  if (/^(?:run|run-script)$/.test(verb)) return { prefix, script: words[second], rest: words.slice(second) }
  if (/^(?:exec|x|dlx)$/.test(verb)) return { prefix, rest: words.slice(second) }
  // Bun runs its own test runner, and a file that it is given is the program under test.
  if (program === "bun") return { prefix, script: verb === "test" ? undefined : verb, rest: [] }
  return { prefix, script: /^(?:t|tst)$/.test(verb) ? "test" : verb, rest: words.slice(first) }
}

/** Undefined also if the text is no JSON: the package manager will say so. */
export function packageField(text: string, field: string): unknown {
  try {
    return JSON.parse(text)?.[field]
  } catch {
    return undefined
  }
}
