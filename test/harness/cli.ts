// Runs the real `logbook` command. Give it a scratch home's `env`.
import { join } from "node:path"
import { compiledCommand } from "./compiled.ts"
import { isTest, ROOT } from "./home.ts"

/** Through the launcher, as people start it. Bun starts faster; `runtime: "node"` takes the launcher's other half. */
export const logbookCommand = (args, runtime = process.execPath) => [runtime, join(ROOT, "bin/logbook.js"), ...args]

/**
 * Starts it and collects its output as it comes. `done` resolves with `{ code, stdout, stderr }`.
 * A test that names no `runtime` gets the compiled command.
 */
export function startLogbook(args, { env, cwd = env.HOME, runtime, input }) {
  const stdin = input === undefined ? "ignore" : Buffer.from(input)
  const command = isTest && !runtime ? [process.execPath, compiledCommand(), ...args] : logbookCommand(args, runtime)
  const child = Bun.spawn(command, { cwd, env, stdin, stdout: "pipe", stderr: "pipe" })
  const output = { stdout: "", stderr: "" }
  const collect = async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) output[name] += text
  }
  const done = Promise.all([child.exited, collect("stdout"), collect("stderr")]).then(([code]) => ({ code, ...output }))
  return {
    child,
    output,
    done,
    /** The whole lines printed so far, as JSON. */
    events: () =>
      output.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    stop() {
      child.kill()
      return done
    },
  }
}

export const logbook = (args, options) => startLogbook(args, options).done
