// One sentence on how a value stands against its metric's baseline, best and limits.
import type { NotebookBuilder } from "../notebook/builder.ts"
import type { Metric, Point } from "../notebook/metric.ts"
import type { Notebook } from "../notebook/notebook.ts"
import * as say from "./phrases.ts"
import { noiseClause } from "./standing.ts"

/** `point` is one of the metric's counted values. A correction is never announced as news. */
export function verdict(builder: NotebookBuilder, metric: Metric, point: Point, isCorrection = false): string {
  const { notebook } = builder
  const { baseline = point, best } = metric
  const result = `${say.oneLine(metric.label, 60)} ${say.valueWithRange(metric, point)}`
  const breaches = say.breachesText(metric.breaches(point.experiment))
  if (point === baseline) {
    const standing = isProvisional(builder, point) ? "is the baseline until an earlier run ends" : "is the baseline"
    return say.joined(
      " ",
      `${result} ${standing}${breaches && `, but ${breaches}`}.`,
      best !== point && bestSoFar(notebook, metric),
    )
  }
  if (breaches) return say.joined(" ", `${result} cannot be best: ${breaches}.`, bestSoFar(notebook, metric))

  const fromBaseline = `${say.change(baseline.value, point.value)} from the baseline`
  if (!best) return `${result} is ${fromBaseline}.`
  const rival = best === point ? metric.runnerUp : best
  if (!rival) return `${result} is the best within the limits, ${fromBaseline}.`
  if (best === point && isCorrection) return `${result} is the best, ${fromBaseline}.`
  const rivalText = say.valueBy(metric, rival, notebook)
  if (point.value === rival.value) return `${result} equals the best, ${rivalText}.`
  const against = `${say.change(rival.value, point.value)} from ${rivalText}`
  const comparison = metric.noise.compare(point, rival)
  const noise = noiseClause(metric, comparison)
  if (comparison?.withinNoise)
    return `${result} ${best === point ? "is no clear gain" : "ties with the best"}: ${against}, ${noise}.`
  if (best !== point) return `${result} is worse than the best: ${say.joined(", ", against, noise)}.`
  return `${result} is a new best: ${say.joined(", ", against, noise, rival !== baseline && fromBaseline)}.`
}

export function bestSoFar(notebook: Notebook, metric: Metric): string | undefined {
  return metric.best && `The best ${say.oneLine(metric.label, 60)} is ${say.valueBy(metric, metric.best, notebook)}.`
}

/** The baseline is the first experiment that started, so one that still runs may take its place. */
function isProvisional({ experiments }: NotebookBuilder, { experiment }: Point): boolean {
  return (
    experiment !== undefined &&
    experiments.runningIn(experiment.session_id).some(({ number }) => number < experiment.number)
  )
}
