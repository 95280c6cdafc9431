// Will the plugin take every option, and will the budget hold?

import { type PluginListing, readConfigs, withVariables } from "../../app/config/listings.ts"
import type { ConfigPaths } from "../../app/config/paths.ts"
import { readOptions } from "../../app/options.ts"
import { type Fields, isFields } from "../../common/loose.ts"
import { projectOf } from "../../common/project.ts"
import { type Budget, budgetText, unpricedText } from "../../ledger/budget.ts"
import { withCatalog } from "../../sessions/database/catalog.ts"
import type { LastStep } from "../../sessions/database/layouts/layout.ts"
import { databaseFiles } from "../../sessions/database/locations.ts"
import { isInFolder } from "../../sessions/list.ts"
import { type Finding, findingsOf } from "./finding.ts"

const SESSIONS_SEARCHED = 200
const USE_TOKENS = 'Give the model a cost in OpenCode\'s config, or cap tokens: logbook config budget "20M tokens"'

/** `notify` has a check of its own. */
export function checkOptions({ options, source }: PluginListing, paths: ConfigPaths, directory: string): Finding[] {
  const { budget, warnings } = readOptions(withVariables({ ...options, notify: undefined }, source))
  return [
    ...warnings.map((text) => findingsOf("options").problem(text, `Mend it with \`logbook config\`, or in ${source}.`)),
    ...(budget ? [checkBudget(budget, paths, directory)] : []),
  ]
}

function checkBudget(budget: Budget, paths: ConfigPaths, directory: string): Finding {
  const { ok, problem } = findingsOf("budget")
  const unpriced = budget.unit === "dollars" && unpricedModel(readConfigs(paths), directory)
  if (unpriced) return problem(unpricedText(unpriced), USE_TOKENS)
  return ok(`A session and its subagents may spend ${budgetText(budget)} on each prompt.`)
}

/** Of the default model and the one that this project used last. Only OpenCode knows its catalogue's prices. */
function unpricedModel(configs: readonly Fields[], directory: string): string | undefined {
  const steps = withCatalog(databaseFiles({}), (catalog) =>
    catalog
      .newest({ children: true, limit: SESSIONS_SEARCHED })
      .flatMap(({ id, directory }) => [catalog.lastStep(id) ?? []].flat().map((step) => ({ ...step, directory }))),
  )
  const isHere = isInFolder(projectOf(directory).worktree)
  const models = [configs.findLast(({ model }) => model)?.model, steps.find((step) => isHere(step.directory))?.model]
  return models.filter((model) => typeof model === "string").find((model) => lacksPrice(model, configs, steps))
}

function lacksPrice(model: string, configs: readonly Fields[], steps: readonly LastStep[]): boolean {
  const [providerID = "", ...name] = model.split("/")
  const providers = configs.map((config) => fieldsIn(config.providers ?? config.provider, providerID))
  const costs = providers.flatMap((provider) => fieldsIn(provider.models, name.join("/")).cost)
  if (costs.some((cost) => isFields(cost) && (cost.input || cost.output))) return false
  const step = steps.find((each) => each.model === model)
  // A provider that a config brings in with its own package is in no catalogue.
  return step ? step.cost === 0 : providers.some((provider) => provider.package ?? provider.npm)
}

function fieldsIn(parent: unknown, name: string): Fields {
  const value = isFields(parent) ? parent[name] : undefined
  return isFields(value) ? value : {}
}
