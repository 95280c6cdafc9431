// How to configure and drive OpenCode 1.
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { ROOT, write } from "./home.ts"
import { call } from "./model.ts"
import { until } from "./until.ts"

/** OpenCode 1 installs a package into each config folder at start, unless it looks installed. */
export function skipInstall(folder) {
  mkdirSync(join(folder, "node_modules"), { recursive: true })
  write(join(folder, "package-lock.json"), { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } })
}

export const v1 = {
  binary: join(ROOT, "node_modules/opencode-ai/bin/opencode.exe"),
  tools: { shell: "bash", subagent: "task" },
  attach: (url, directory) => ["attach", url, "--dir", directory],

  listing: (plugin, options) => ({ plugin: plugin ? [[plugin, options]] : [] }),
  deny: (...tools) => ({ permission: Object.fromEntries(tools.map((tool) => [tool, "deny"])) }),
  delegate: (description, prompt, agent = "general") => call("task", { subagent_type: agent, description, prompt }),

  configure(home, { models, price, plugin, options, config, snapshots }) {
    const provider = ({ url, protocol }) => ({
      name: "Scripted",
      npm: protocol.v1,
      options: { baseURL: url, apiKey: "none" },
      models: {
        [protocol.model]: {
          name: "Scripted model",
          cost: price,
          modalities: { input: ["text", "image"], output: ["text"] },
          limit: { context: 1_000_000, output: 32_000 },
        },
      },
    })
    skipInstall(home.config)
    write(join(home.config, "tui.json"), { plugin: plugin ? [plugin] : [] })
    write(join(home.config, "opencode.json"), {
      model: `scripted/${models.scripted.protocol.model}`,
      snapshot: snapshots,
      provider: Object.fromEntries(Object.entries(models).map(([id, model]) => [id, provider(model)])),
      ...v1.listing(plugin, options),
      ...config,
    })
  },

  client(http, project, { providerID, modelID }) {
    const model = providerID === "scripted" ? undefined : { providerID, modelID }
    const directories = new Map()
    const agents = new Map()
    const turns = new Map()
    const api = (method, path, body, directory = directories.get(path.split("/")[2]) ?? project) =>
      http(method, `${path}?directory=${encodeURIComponent(directory)}`, body)
    const remember = ({ id, directory }) => directories.set(id, directory) && id
    const isPrompt = ({ info, parts }) =>
      info.role === "user" && parts.some((part) => part.type === "text" && !part.synthetic)
    return {
      api,
      async create({ directory = project, agent, ...rest } = {}) {
        const id = remember(await api("POST", "/session", rest, directory))
        agents.set(id, agent)
        return id
      },
      async send(id, text, { image } = {}) {
        const parts = [{ type: "text", text }, ...(image ? [{ type: "file", mime: "image/png", url: image }] : [])]
        const turn = api("POST", `/session/${id}/message`, { agent: agents.get(id), model, parts })
        turn.catch(() => {}) // A killed host ends the turn's request; `wait` still reports it.
        turns.set(id, turn)
      },
      async wait(id) {
        await turns.get(id)
        await until(async () => !(await api("GET", "/session/status", undefined, directories.get(id)))[id])
      },
      prompts: async (id) => (await api("GET", `/session/${id}/message`)).filter(isPrompt).map(({ info }) => info.id),
      compact: (id) => api("POST", `/session/${id}/summarize`, { providerID, modelID }),
      fork: async (id, messageID) => remember(await api("POST", `/session/${id}/fork`, { messageID })),
      undo: (id, messageID) => api("POST", `/session/${id}/revert`, { messageID }),
      redo: (id) => api("POST", `/session/${id}/unrevert`),
      interrupt: (id) => api("POST", `/session/${id}/abort`),
      remove: (id) => api("DELETE", `/session/${id}`),
      // `/instance/dispose` answers before it is done; this one does not.
      reload: () => http("POST", "/global/dispose"),
      permissions: async (id) => (await api("GET", "/permission")).filter(({ sessionID }) => sessionID === id),
      permit: (_id, requestID, reply) => api("POST", `/permission/${requestID}/reply`, { reply }),
    }
  },
}
