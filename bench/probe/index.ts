// A plugin that tells, from inside the host, what its process holds after a full garbage collection.
import { heapStats } from "bun:jsc"
import { readdirSync, readFileSync } from "node:fs"

function watches() {
  const infos = readdirSync("/proc/self/fdinfo").map((name) => {
    try {
      return readFileSync(`/proc/self/fdinfo/${name}`, "utf8")
    } catch {
      return "" // The listing's own descriptor.
    }
  })
  return infos.join("").match(/^inotify /gm)?.length ?? 0
}

function census() {
  Bun.gc(true)
  const { heapSize, objectTypeCounts } = heapStats()
  return { bytes: heapSize, timers: objectTypeCounts.Timeout ?? 0, watchers: watches() }
}

export default {
  id: "probe",
  setup({ options }) {
    const server = Bun.serve({ unix: options.socket, fetch: () => Response.json(census()) })
    return () => server.stop(true)
  },
}
