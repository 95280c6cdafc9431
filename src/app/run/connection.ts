// The runner's line to OpenCode 2's background service. It starts the service, also again if that dies in mid-run.
import { setTimeout as delay } from "node:timers/promises"
import { Unavailable } from "../../common/errors.ts"
import { BINARIES, onPath, runProgram, versionOf } from "../../sessions/program.ts"
import { type RequestOptions, Service, ServiceRefusal } from "../../sessions/service.ts"

const START_TIMEOUT_MS = 60_000
const MOST_TRIES = 8
const FIRST_PAUSE_MS = 100
/** A service that dies this often within that time is given up on. */
const MOST_STARTS = { count: 10, withinMs: 10 * 60_000 }

export class Connection {
  /** When this command first reached the present service. What ended before then was not ended under its eyes. */
  since = Date.now()
  private service: Service | undefined
  private starts: number[] = []

  constructor(private readonly signal: AbortSignal) {}

  /** Changes when the service is another process. */
  get pid(): number | undefined {
    return this.service?.pid
  }

  /** Only for a request that is safe to repeat. */
  async request<Data>(method: string, path: string, options: RequestOptions = {}): Promise<Data> {
    for (let tries = 1; ; tries++) {
      const [service, began] = [this.connect(), Date.now()]
      try {
        return await service.request<Data>(method, path, { ...options, signal: this.signal })
      } catch (error) {
        this.signal.throwIfAborted()
        const isAnswer = error instanceof ServiceRefusal && error.status <= 500
        // A long wait that breaks off is a first try.
        if (Date.now() - began > START_TIMEOUT_MS) tries = 1
        if (isAnswer || tries === MOST_TRIES) throw error
        await delay(FIRST_PAUSE_MS * 2 ** (tries - 1), undefined, { signal: this.signal })
      }
    }
  }

  /** For tidying up, which needs no service to be started and goes on after the run was stopped. */
  async tell<Data>(method: string, path: string, options: RequestOptions = {}): Promise<Data | undefined> {
    return Service.find()
      ?.request<Data>(method, path, options)
      .catch(() => undefined)
  }

  private connect(): Service {
    const service = Service.find() ?? this.start()
    if (this.service && service.pid !== this.service.pid) this.since = Date.now()
    this.service = service
    return service
  }

  private start(): Service {
    this.starts = [...this.starts.filter((at) => Date.now() - at < MOST_STARTS.withinMs), Date.now()]
    if (this.starts.length > MOST_STARTS.count)
      throw new Unavailable("OpenCode's service keeps dying. Its log may say why.")
    const { stderr } = runProgram(findOpenCode2(), ["service", "start"], {
      timeout: START_TIMEOUT_MS,
      stdio: ["ignore", "ignore", "pipe"],
    })
    const service = Service.find()
    if (service) return service
    throw new Unavailable(
      `OpenCode's service did not start. Try \`opencode service start\`. ${String(stderr ?? "").trim()}`,
    )
  }
}

function findOpenCode2(): string {
  const found = BINARIES.flatMap((name) => onPath(name) ?? []).map((path) => ({ path, version: versionOf(path) }))
  const usable = found.find(({ version = "" }) => Number.parseInt(version, 10) >= 2)
  if (usable) return usable.path
  const has = found[0]?.version ? `only OpenCode ${found[0].version} is` : "none is"
  throw new Unavailable(`A run needs OpenCode 2, and ${has} on PATH. Install it with \`npm install -g @opencode/cli\`.`)
}

/** False if the service answers that there is no such thing. */
export async function isThere(request: Promise<unknown>): Promise<boolean> {
  try {
    await request
    return true
  } catch (error) {
    if (error instanceof ServiceRefusal && error.status === 404) return false
    throw error
  }
}
