// Most tests start the command compiled, which would hide an import that fails by the order in which modules load.
import { afterAll, expect, test } from "bun:test"
import { logbook } from "../harness/cli.ts"
import { scratchHome } from "../harness/home.ts"

const home = scratchHome()
afterAll(home.remove)

const help = (...command) => logbook([...command, "--help"], { env: home.env, runtime: process.execPath })

test("each command loads from its source", async () => {
  const listed = (await help()).stdout.split("Commands:")[1].split("\n\n")[0]
  const commands = listed.match(/(?<=^ {2})[a-z]+/gm).filter((name) => name !== "help")
  expect(commands).toEqual(expect.arrayContaining(["sessions", "run", "doctor"]))
  for (const name of commands) {
    expect(await help(name)).toEqual({ code: 0, stdout: expect.stringContaining(`logbook ${name}`), stderr: "" })
  }
})
