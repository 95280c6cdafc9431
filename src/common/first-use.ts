/**
 * For code that a session may never need, and that would slow the host's start: `load` runs at the first call. All
 * calls share one promise, so those who wait for it go on in the order in which they came.
 */
export function onFirstUse<Loaded>(load: () => Promise<Loaded>): () => Promise<Loaded> {
  let loaded: Promise<Loaded> | undefined
  return () => {
    loaded ??= load()
    return loaded
  }
}
