// The host's own copies of Solid and OpenTUI. The TUI half imports them from here alone.

/**
 * Both hosts rewrite a plugin's imports to these ids. OpenCode 1 fails to where the plugin's path has a colon, as it
 * has after any install from a git URL, so we ask by id, and by name only if that is unknown.
 */
function fromHost<Module>(name: string, byName: () => Promise<Module>): Promise<Module> {
  return import(`opentui:runtime-module:${encodeURIComponent(name)}`).catch(byName)
}

export const { createEffect, createMemo, createRoot, createSignal, indexArray, mapArray, on, onCleanup, untrack } =
  await fromHost("solid-js", () => import("solid-js"))
export const { jsx } = await fromHost("@opentui/solid/jsx-runtime", () => import("@opentui/solid/jsx-runtime"))
export const { createHostClipboard, RGBA, ScrollBoxRenderable } = await fromHost(
  "@opentui/core",
  () => import("@opentui/core"),
)
