// Logbook in a host whose clock steps back by a minute at each SIGUSR2.
const realNow = Date.now
let offset = 0
Date.now = () => realNow() + offset
process.on("SIGUSR2", () => {
  offset -= 60_000
  process.stderr.write(`The clock is off by ${offset} ms.\n`)
})

export { default } from "../../../index.ts"
