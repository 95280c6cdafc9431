// Starts a real OpenCode with a scripted model in a scratch home. Tests, demo and benchmark share it.
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { cacheBreaks } from "./cache.ts"
import { isTest, scratchHome, write } from "./home.ts"
import { startModel, TITLE, textOf } from "./model.ts"
import { PLUGIN } from "./plugin.ts"
import { openTerminal } from "./terminal.ts"
import { until } from "./until.ts"
import { v1 } from "./v1.ts"
import { v2 } from "./v2.ts"

/**
 * `plugin` is what the config lists (false for none), `options` its options, `config` more of opencode.json.
 * `protocol` names one of ./protocols, `callID` is an id for every call, and `price` is `{input, output}` in dollars
 * for a million tokens. Each of `moreProtocols` gets a model of its own, which `speaking` leads to.
 * A `home` that is passed in is left for its owner to remove.
 * `service` starts OpenCode 2 as the background service, as `opencode` does.
 * `snapshots` let undo restore the project's files. They take a third of a round's time, so a test has to ask.
 * `watchesFiles` lets OpenCode 2 follow a config that changes. It then watches every file of the plugin, so the same holds.
 */
export async function startHost({
  version = 2,
  plugin = PLUGIN,
  options = {},
  config = {},
  protocol,
  moreProtocols = [],
  callID,
  price,
  home: given,
  env: extra,
  service = false,
  snapshots = !isTest,
  watchesFiles = !isTest,
} = {}) {
  const flavour = version === 1 ? v1 : v2
  const home = given ?? scratchHome()
  const unwatched = !watchesFiles && { OPENCODE_DISABLE_FILEWATCHER: "1" }
  const env = { ...home.env, ...unwatched, ...extra }
  const project = home.project("project")
  /** By their provider's id. */
  const models = { scripted: startModel({ protocol, callID }) }
  for (const name of moreProtocols) models[`scripted-${name}`] = startModel({ protocol: name, callID })
  const terminals = []
  const uncached = new Set()
  const configure = (changes) =>
    flavour.configure(home, { models, price, plugin, options, config, snapshots, ...changes })
  let server
  let url
  let log = ""

  async function record(stream) {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) log += text
  }

  async function launch({ service: asService = service } = {}) {
    if (asService) write(join(home.config, "service.json"), { password: env.OPENCODE_PASSWORD })
    const flags = asService ? ["--service"] : []
    const port = url ? new URL(url).port : String(freePort())
    server = Bun.spawn([flavour.binary, "serve", "--hostname", "127.0.0.1", "--port", port, "--print-logs", ...flags], {
      cwd: project,
      env,
      stdout: "pipe",
      stderr: "pipe",
    })
    const from = log.length
    record(server.stdout)
    record(server.stderr)
    url = await until(
      () => log.slice(from).match(/listening on (http:\S+)/)?.[1],
      () => `the server to start:\n${log}`,
    )
  }

  async function http(method, path, body) {
    const response = await fetch(url + path, {
      method,
      keepalive: false, // A kept connection may be one to a server that has since been killed.
      headers: { authorization: `Basic ${btoa("opencode:scratch")}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    })
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
    return text ? JSON.parse(text) : undefined
  }

  async function kill(signal = "SIGKILL") {
    server.kill(signal)
    await server.exited
  }

  /** What drives sessions in this project, on this protocol's model. */
  function sessionsIn(directory, name) {
    const providerID = moreProtocols.includes(name) ? `scripted-${name}` : "scripted"
    const model = models[providerID]
    const client = flavour.client(http, directory, { providerID, modelID: model.protocol.model })
    return {
      ...client,
      project: directory,
      model,
      // Asking the model for the title takes most of a round's time. With a price it is part of the cost, so there it stays.
      create: (session) => client.create({ ...(isTest && !price && { title: TITLE }), ...session }),
      undo(sessionID, messageID) {
        model.requests.push({ sessionID, kind: "undo", messages: [], tools: [] })
        return client.undo(sessionID, messageID)
      },

      /** Plays one turn to its end, and returns the results of its tool calls as the model saw them, without notes. */
      async run(sessionID, replies = [], prompt = "Go on.") {
        const from = model.rounds(sessionID).length
        model.script(sessionID, replies)
        await client.send(sessionID, prompt)
        await client.wait(sessionID)
        const rounds = model.rounds(sessionID).slice(from)
        const [earlier = [], ...later] = rounds.map(resultsIn)
        const known = new Set(earlier.map(({ key }) => key))
        return later.flat().flatMap(({ key, text }) => (!known.has(key) && known.add(key) ? text : []))
      },
    }
  }

  configure()
  await launch()

  return {
    ...sessionsIn(project),
    /** This host, with its sessions on the model of one of `moreProtocols`. */
    speaking(name) {
      return this.within(project, name)
    },
    /** This host, with another project as its usual one. */
    within(directory, name) {
      return { ...this, ...sessionsIn(directory, name) }
    },
    version,
    binary: flavour.binary,
    tools: flavour.tools,
    /** Parts of opencode.json, and the call that starts a subagent, in this host's terms. */
    listing: flavour.listing,
    deny: flavour.deny,
    delegate: flavour.delegate,
    /** Exempts a session from the check of the cache that `stop` makes. */
    mayBreakCache: (sessionID) => void uncached.add(sessionID),
    home,
    env,
    configure,
    kill,
    launch,
    pid: () => server.pid,
    url: () => url,
    log: () => log,

    /** The plan as it is stored. */
    plan: (sessionID) =>
      existsSync(home.planFile(sessionID)) ? JSON.parse(readFileSync(home.planFile(sessionID), "utf8")) : [],

    /** The command that opens the real TUI on this server. */
    tuiCommand(sessionID) {
      return [flavour.binary, ...flavour.attach(url, this.project), "--session", sessionID]
    },

    tui(sessionID, { env: own, ...size } = {}) {
      const terminal = openTerminal(this.tuiCommand(sessionID), {
        cwd: this.project,
        env: { ...env, ...own },
        ...size,
      })
      terminals.push(terminal)
      return terminal
    },

    async stop() {
      await Promise.all([...terminals.map((terminal) => terminal.close()), kill()])
      for (const model of Object.values(models)) model.stop()
      if (!given) home.remove()
      const requests = Object.values(models).flatMap((model) => model.requests)
      const breaks = cacheBreaks(requests.filter(({ sessionID }) => !uncached.has(sessionID)))
      if (breaks.length) throw new Error(`A request did not start with the one before it:\n${breaks.join("\n")}`)
    },
  }
}

/** Ids may repeat, so a result's `key` also counts the earlier results with its id. */
function resultsIn({ messages }) {
  const counts = new Map()
  return messages
    .filter(({ role }) => role === "tool")
    .map((message) => {
      const id = message.tool_call_id
      counts.set(id, (counts.get(id) ?? 0) + 1)
      return { key: `${id} ${counts.get(id)}`, text: textOf(message).replace(/\n\n<system-reminder>\n.*$/s, "") }
    })
}

function freePort() {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } })
  const { port } = probe
  probe.stop()
  return port
}
