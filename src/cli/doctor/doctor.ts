import type { Command } from "commander"
import { plain, wrap } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import { type ProjectFlags, projectOption } from "../options.ts"
import { columns, paint, print, printJSON, type Style } from "../output.ts"
import type { Finding } from "./finding.ts"

const MARKS: Record<Finding["status"], [Style, string]> = {
  ok: ["green", "✓"],
  warning: ["yellow", "!"],
  problem: ["red", "✗"],
}

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check the installation, and say how to mend it")
    .addOption(projectOption())
    .option("--test-notify", "also send a test alert, as the option notify says")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      "\nRun it in your project. It exits 1 if it finds a problem.\nIt changes nothing, but for moving research journals from worktrees to the main checkout.",
    )
    .action(async ({ project, json, testNotify }: ProjectFlags & { testNotify?: boolean }) => {
      const { checkSetup } = await import("./setup.ts")
      const { checkStorage } = await import("./storage.ts")
      const { checkJournals } = await import("./journals.ts")
      const { checkWarnings } = await import("./warnings.ts")
      const directory = process.cwd()
      const findings = [
        ...(await checkSetup(directory, testNotify)),
        ...(await checkJournals(directory)),
        ...checkStorage(project),
        ...checkWarnings(),
      ]
      if (json) printJSON(findings)
      else print([...findings.flatMap(findingLines), "", summary(findings)])
      if (findings.some(({ status }) => status === "problem")) process.exitCode = 1
    })
}

function findingLines({ status, message, advice }: Finding): string[] {
  const [first, ...rest] = wrap(plain(message), Math.max(20, columns() - 2))
  // Advice is left for the terminal to wrap, so that a path in it can be copied whole.
  return [
    `${paint(...MARKS[status])} ${first}`,
    ...rest.map((line) => `  ${line}`),
    ...(advice ? [`  ${paint("bold", plain(advice))}`] : []),
  ]
}

function summary(findings: Finding[]): string {
  const found = (["problem", "warning"] as const).flatMap((kind) => {
    const amount = findings.filter(({ status }) => status === kind).length
    return amount > 0 ? count(amount, kind) : []
  })
  return found.length > 0 ? `${found.join(" and ")}.` : "All is well."
}
