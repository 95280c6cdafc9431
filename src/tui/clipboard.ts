import * as opentui from "@opentui/core"

// It stays open: on X11 and Wayland the text goes when its owner does.
let system: opentui.HostClipboardService | undefined

/** Offers the text to the terminal, which works over SSH, and to the system, which works in any terminal. */
export async function copyToClipboard(renderer: opentui.CliRenderer, text: string): Promise<void> {
  const sent = renderer.copyToClipboardOSC52(text)
  system ??= opentui.createHostClipboard?.() // Older hosts lack it.
  const result = await system?.writeText(text)
  if (!sent && result?.status !== "written")
    throw new Error("No clipboard can be reached. Run `logbook tasks --markdown`.")
}
