// Logs numbered insights until it is killed or a write fails, printing each number once it is acknowledged.
import { writeSync } from "node:fs"
import { Events } from "../../src/app/events.ts"
import { Research } from "../../src/app/research/research.ts"

const [directory, sessionID, name] = process.argv.slice(2)
const research = new Research(directory, false, new Events())

async function logForEver() {
  for (let number = 0; ; number++) {
    try {
      await research.log(sessionID, {
        type: "insight",
        text: `${name}.${number}`,
        evidence: "x".repeat((number * 7919) % 9000),
      })
    } catch (error) {
      writeSync(2, error.message)
      process.exit(1)
    }
    writeSync(1, `${name}.${number}\n`)
  }
}

logForEver()
