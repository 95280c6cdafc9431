import { createRequire } from "node:module"

/**
 * Loads a library at once, for code that cannot wait for an `import()`. Node before 20.19 cannot `require` an ES module,
 * but there we run under jiti, whose own `require` can.
 */
export function loadLibrary<Library>(name: string): Library {
  return (process.features.require_module ? createRequire(import.meta.url) : require)(name)
}
