// How to configure and drive OpenCode 2.
import { join } from "node:path"
import { ROOT, write } from "./home.ts"
import { call } from "./model.ts"

export const v2 = {
  binary: join(ROOT, "node_modules/@opencode/cli/bin/opencode.exe"),
  tools: { shell: "shell", subagent: "subagent" },
  attach: (url) => ["--server", url],

  listing: (plugin, options) => ({ plugins: plugin ? [{ package: plugin, options }] : [] }),
  deny: (...tools) => ({ permissions: tools.map((action) => ({ action, resource: "*", effect: "deny" })) }),
  delegate: (description, prompt, agent = "general") => call("subagent", { agent, description, prompt }),

  configure(home, { models, price, plugin, options, config, snapshots }) {
    const provider = ({ url, protocol }) => ({
      name: "Scripted",
      package: `@opencode/ai/providers/${protocol.v2}`,
      settings: { baseURL: url, apiKey: "none" },
      models: {
        [protocol.model]: { name: "Scripted model", cost: price, limit: { context: 1_000_000, output: 32_000 } },
      },
    })
    const hint = "opencode/latest/tui/plugin.opencode.sidebar.footer.getting-started.json"
    write(join(home.env.XDG_STATE_HOME, hint), { dismissed: true })
    write(join(home.config, "opencode.json"), {
      model: `scripted/${models.scripted.protocol.model}`,
      snapshots,
      providers: Object.fromEntries(Object.entries(models).map(([id, model]) => [id, provider(model)])),
      ...v2.listing(plugin, options),
      ...config,
    })
  },

  client(http, project, { providerID, modelID }) {
    const model = providerID === "scripted" ? undefined : { providerID, id: modelID }
    const api = async (method, path, body) => {
      const reply = await http(method, `/api${path}`, body)
      return reply?.data ?? reply
    }
    const wait = (id) => api("POST", `/experimental/session/${id}/wait`)
    const messages = (id) => api("GET", `/session/${id}/message?order=asc&limit=200`)
    return {
      api,
      wait,
      create: async ({ directory = project, ...rest } = {}) =>
        (await api("POST", "/session", { location: { directory }, model, ...rest })).id,
      send: (id, text, { image } = {}) =>
        api("POST", `/session/${id}/prompt`, { text, files: image && [{ uri: image }] }),
      prompts: async (id) => (await messages(id)).filter(({ type }) => type === "user").map(({ id }) => id),
      compact: (id) => api("POST", `/session/${id}/compact`, {}).then(() => wait(id)),
      fork: async (id, before) => (await api("POST", `/session/${id}/fork`, { before })).id,
      undo: (id, messageID) => api("POST", `/session/${id}/revert/stage`, { messageID }),
      redo: (id) => api("DELETE", `/session/${id}/revert`),
      interrupt: (id) => api("POST", `/session/${id}/interrupt`),
      remove: (id) => api("DELETE", `/session/${id}`),
      reload: () => api("POST", "/location/reload"),
      permissions: (id) => api("GET", `/session/${id}/permission`),
      permit: (id, requestID, decision) => api("POST", `/session/${id}/permission/${requestID}/reply`, { decision }),
      rpc: async (method, input, directory = project) =>
        (await api("POST", `/rpc/logbook/${method}?location[directory]=${encodeURIComponent(directory)}`, { input }))
          .output,
    }
  },
}
