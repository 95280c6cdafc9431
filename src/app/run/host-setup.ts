// How OpenCode is set up for a directory: its plugins, agents and models. A run checks that before it spends anything.
import { isDeepStrictEqual } from "node:util"
import { Refusal, Unavailable } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { projectOf } from "../../common/project.ts"
import { VERSION } from "../../common/version.ts"
import { some } from "../../common/words.ts"
import { asInCheckout } from "../../common/worker-path.ts"
import type { Budget } from "../../ledger/budget.ts"
import { Service, ServiceRefusal } from "../../sessions/service.ts"
import type { Connection } from "./connection.ts"
import { type PluginFacts, RunRpc } from "./rpc.ts"

export interface ModelRef {
  providerID: string
  id: string
  variant?: string
}

/** What each worker's session is given. Without a model, OpenCode chooses as it would for a person. */
export interface WorkerChoice {
  agent: string
  model?: ModelRef
}

interface Agent {
  id: string
  mode: string
  hidden?: boolean
  model?: ModelRef
  permissions: unknown
}

interface Model extends ModelRef {
  variants?: { id: string }[]
  cost?: { input: number; output: number }[]
}

interface HostPlugin {
  id?: string
  state: { status: string }
}

type Asker = Pick<Connection, "request">

export async function chooseWorkers(
  host: Asker,
  directory: string,
  wanted: { agent?: string; model?: string; budget?: Budget },
): Promise<WorkerChoice> {
  const get = <Data>(path: string) => host.request<Data>("GET", path, { directory })
  const [agents, models, config] = await Promise.all([
    get<Agent[]>("/agent"),
    get<Model[]>("/model"),
    get<{ info?: { default_agent?: string } }[]>("/config"),
    requirePlugin(host, directory),
  ])
  const usable = agents.filter(({ id, mode, hidden }) => id !== "plan" && mode !== "subagent" && !hidden)
  const name = wanted.agent ?? config.findLast(({ info }) => info?.default_agent)?.info?.default_agent ?? usable[0]?.id
  const agent = usable.find(({ id }) => id === name)
  if (!agent) {
    const names = some(
      usable.map(({ id }) => id),
      8,
    )
    throw new Refusal(`${quote(name)} is no agent that can do a job. Give one of these with --agent: ${names}.`)
  }

  const chosen = wanted.model === undefined ? agent.model : readModel(wanted.model)
  const find = (ref: ModelRef) => models.find(({ id, providerID }) => id === ref.id && providerID === ref.providerID)
  const model = chosen ? find(chosen) : await get<Model | undefined>("/model/default")
  if (!model || (chosen?.variant && !model.variants?.some(({ id }) => id === chosen.variant))) {
    const which = chosen ? `no model ${quote(wanted.model ?? nameOf(chosen))}` : "no model to use"
    throw new Refusal(`OpenCode has ${which}. \`opencode models\` lists them; give one with --model.`)
  }
  const subagents = agents.flatMap((other) => (other.mode !== "primary" && other.model && find(other.model)) || [])
  const unpriced = [model, ...subagents].find(({ cost = [] }) => !cost.some(({ input, output }) => input + output > 0))
  if (unpriced && wanted.budget?.unit === "dollars")
    throw new Refusal(`${nameOf(unpriced)} has no price, so dollars cap nothing. Give tokens: --budget "20M tokens".`)
  return { agent: agent.id, model: chosen }
}

/** What a worktree lacks of the checkout's rules and plugins, if anything. */
export async function lackedIn(host: Asker, worktree: string, checkout: string): Promise<string | undefined> {
  const [own, persons] = await Promise.all([rulesIn(host, worktree), rulesIn(host, checkout)])
  const agent = [...persons.agents].find(([id, rules]) => !isDeepStrictEqual(own.agents.get(id), rules))
  const plugin = persons.plugins.find((id) => !own.plugins.includes(id))
  return agent ? `the permission rules of the agent ${quote(agent[0])}` : plugin && `the plugin ${quote(plugin)}`
}

/** The project's start script in OpenCode. It starts no service, and is `null` if none runs. */
export async function startScript(directory: string): Promise<string | undefined | null> {
  type Known = { canonical: string; commands?: { start?: string } }
  const projects = await Service.find()?.request<Known[]>("GET", "/project")
  const { root } = projectOf(directory)
  return projects
    ? projects.find(({ canonical }) => projectOf(canonical).root === root)?.commands?.start?.trim() || undefined
    : null
}

export async function callPlugin<Output>(
  host: Asker,
  directory: string,
  method: keyof typeof RunRpc.methods,
  input: object,
): Promise<Output> {
  const options = { directory, body: { input }, isLong: true }
  return (await host.request<{ output: Output }>("POST", `/rpc/${RunRpc.id}/${method}`, options)).output
}

async function requirePlugin(host: Asker, directory: string): Promise<void> {
  const facts = await callPlugin<PluginFacts>(host, directory, "about", {}).catch((error) => {
    if (!(error instanceof ServiceRefusal)) throw error
  })
  if (facts?.version !== VERSION) {
    const has = facts ? `has version ${facts.version} of Logbook's plugin` : "lacks Logbook's plugin, or has an old one"
    throw new Unavailable(`OpenCode's service ${has}, and this command is ${VERSION}. Run \`logbook install\`.`)
  }
  if (!facts.hasPlanTool) throw new Refusal("A worker needs the tool `tasks`. Run `logbook config tasks true`.")
}

async function rulesIn(host: Asker, directory: string): Promise<{ agents: Map<string, string>; plugins: string[] }> {
  // The first answer waits until the plugins are loaded, and the second does not.
  const agents = await host.request<Agent[]>("GET", "/agent", { directory })
  const plugins = await host.request<HostPlugin[]>("GET", "/plugin", { directory })
  return {
    agents: new Map(agents.map(({ id, permissions }) => [id, asInCheckout(JSON.stringify(permissions))])),
    plugins: plugins.flatMap(({ id, state }) => (id && state.status === "active" ? id : [])),
  }
}

function readModel(text: string): ModelRef {
  const [, providerID, id, variant] = /^([^/#]+)\/([^#]+)(?:#(.+))?$/.exec(text) ?? []
  if (!providerID || !id)
    throw new Refusal(`--model takes provider/model or provider/model#variant, not ${quote(text)}.`)
  return { providerID, id, variant }
}

function nameOf({ providerID, id }: ModelRef): string {
  return `${providerID}/${id}`
}
