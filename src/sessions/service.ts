// A client for OpenCode 2's background service. It finds one that runs, and never starts one.
// The host's own client package would bring some 60 MB of dependencies for these few routes.
import { readFileSync, statSync } from "node:fs"
import { request } from "node:http"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { errorCode, messageOf, Refusal, Unavailable } from "../common/errors.ts"
import { stateFolder } from "../common/files.ts"
import { isFields } from "../common/loose.ts"
import { readAllPresence } from "./presence/presence.ts"
import { isAlive, ownIdentity, type ProcessIdentity } from "./presence/process.ts"

const TIMEOUT_MS = 15_000

export interface RequestOptions {
  body?: object
  /** For a route that is about a project. Without it, the service would start one in the home directory. */
  directory?: string
  /** It may take any time. */
  isLong?: boolean
  signal?: AbortSignal
}

export class ServiceRefusal extends Unavailable {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message)
  }
}

export class Service {
  // Truly private, so that no dump of this object can show it.
  readonly #password: string

  private constructor(
    readonly pid: number,
    private readonly url: URL,
    password: string,
  ) {
    this.#password = password
  }

  /** The service's file outlives a kill, and by then its port may be another program's. So its process is checked. */
  static find(env?: NodeJS.ProcessEnv): Service | undefined {
    try {
      const file = join(stateFolder("opencode", env), "service.json")
      const { pid, url, password } = JSON.parse(readFileSync(file, "utf8"))
      const runs = Number.isInteger(pid) && pid > 0 && isAlive(identify(pid, statSync(file).mtimeMs, env))
      return runs ? new Service(pid, new URL(url), String(password ?? "")) : undefined
    } catch {
      return undefined
    }
  }

  /** Calls `/api/session/ID/ROUTE…`, and gives the reply's data. */
  call<Data>(method: string, sessionID: string, route: string[], body?: object): Promise<Data> {
    const path = `/session/${[sessionID, ...route].map(encodeURIComponent).join("/")}`
    return this.request<Data>(method, path, { body }).catch((error) => {
      const status = error instanceof ServiceRefusal ? error.status : 0
      const isAboutInput = status === 400 || status === 409 || (status === 404 && route.length > 1)
      throw isAboutInput ? new Refusal(messageOf(error)) : error
    })
  }

  /** Calls a path below `/api`. */
  async request<Data>(method: string, path: string, options: RequestOptions = {}): Promise<Data> {
    const url = new URL(`/api${path}`, this.url)
    if (options.directory) url.searchParams.set("location[directory]", options.directory)
    const { status, reply } = await this.send(method, url, options).catch((error) => {
      throw new Unavailable(`OpenCode's service does not answer (${errorCode(error) ?? "a broken reply"}).`)
    })
    if (status < 300) return (isFields(reply) && "data" in reply ? reply.data : reply || undefined) as Data
    const reason = isFields(reply) && typeof reply.message === "string" ? reply.message : `HTTP ${status}`
    throw new ServiceRefusal(`OpenCode's service refused: ${reason.replace(/\.$/, "")}.`, status)
  }

  // Not `fetch`, which on Bun would send the password through a proxy that the environment names.
  private send(method: string, url: URL, options: RequestOptions): Promise<{ status: number; reply: unknown }> {
    const { body, isLong } = options
    const headers = body ? { "content-type": "application/json" } : {}
    const auth = `opencode:${this.#password}`
    const signal = AbortSignal.any([options.signal ?? [], isLong ? [] : AbortSignal.timeout(TIMEOUT_MS)].flat())
    return new Promise((resolve, reject) => {
      request(url, { method, headers, auth, agent: false, signal })
        .on("error", reject)
        .on("response", (response) => {
          const isJSON = response.headers["content-type"]?.includes("json")
          text(response)
            .then((reply) => resolve({ status: response.statusCode ?? 0, reply: isJSON && reply && JSON.parse(reply) }))
            .catch(reject)
        })
        .end(body && JSON.stringify(body))
    })
  }
}

/** A run asks before each request, and there may be hundreds of presence files. */
let identified: { registeredAt: number; process: ProcessIdentity } | undefined

/** The id too may have gone to another program. A presence file that the service wrote tells the two apart. */
function identify(pid: number, registeredAt: number, env?: NodeJS.ProcessEnv): ProcessIdentity {
  if (identified?.registeredAt === registeredAt && identified.process.pid === pid) return identified.process
  const own = readAllPresence(env).find((record) => record.pid === pid && Date.parse(record.updatedAt) > registeredAt)
  if (own) identified = { registeredAt, process: own }
  return own ?? { pid, scope: ownIdentity().scope }
}
