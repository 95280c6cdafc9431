// A person's editor: again and again it reads the file, puts a numbered line at its top, and saves. It takes no lock.
import { readFileSync, renameSync, writeFileSync, writeSync } from "node:fs"

const [file, how] = process.argv.slice(2)
process.stdin.on("end", () => process.exit(0)).resume()
for (let number = 1; ; number++) {
  const text = `Save ${number}\n${readFileSync(file, "utf8")}`
  writeFileSync(how === "in place" ? file : `${file}.swp`, text)
  if (how !== "in place") renameSync(`${file}.swp`, file)
  if (number === 1) writeSync(1, "saving\n")
  await Bun.sleep(60 + (number % 7) * 5)
}
