// The environment that makes a host and the command cheap to run. For tests alone; the demo and the benchmark run the host as people do.
import { join } from "node:path"

export const THRIFT = {
  // Or each home would compile the same sources anew.
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: join(import.meta.dir, "../../node_modules/.cache/bun"),
  NODE_COMPILE_CACHE: join(import.meta.dir, "../../node_modules/.cache/bytecode"),
  // Reading the catalogue of real models is up to half of a start.
  OPENCODE_MODELS_PATH: join(import.meta.dir, "no-models.json"),
  // The index for finding files by name, which no test asks.
  OPENCODE_DISABLE_FFF: "1",

  // A test's host lives too briefly to earn back what eager compiling costs.
  BUN_JSC_useFTLJIT: "0",
  BUN_JSC_maximumInliningDepth: "2",
  BUN_JSC_thresholdForJITAfterWarmUp: "2000",
  BUN_JSC_thresholdForJITSoon: "400",
  BUN_JSC_thresholdForOptimizeAfterWarmUp: "5000",
  BUN_JSC_thresholdForOptimizeAfterLongWarmUp: "5000",
  BUN_JSC_thresholdForOptimizeSoon: "5000",

  // Garbage is collected once there is plenty, on one thread, and not by the clock.
  BUN_GC_TIMER_DISABLE: "1",
  BUN_JSC_percentCPUPerMBForEdenTimer: "0.00001",
  BUN_JSC_percentCPUPerMBForFullTimer: "0.00001",
  BUN_JSC_largeHeapSize: String(256 * 2 ** 20),
  BUN_JSC_smallHeapGrowthFactor: "4",
  BUN_JSC_mediumHeapGrowthFactor: "4",
  BUN_JSC_useConcurrentGC: "0",
  BUN_JSC_numberOfGCMarkers: "1",

  // Memory comes in large pages, and is not given back.
  MIMALLOC_ALLOW_LARGE_OS_PAGES: "1",
  MIMALLOC_ALLOW_THP: "1",
  MIMALLOC_PURGE_DELAY: "-1",
}
