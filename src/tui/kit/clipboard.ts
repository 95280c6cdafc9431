import type { CliRenderer, HostClipboardService } from "@opentui/core"
import { createHostClipboard } from "./runtime.ts"

// It stays open: on X11 and Wayland the text goes when its owner does.
let system: HostClipboardService | undefined

/** Offers the text to the terminal, which works over SSH, and to the system, which works in any terminal. */
export async function copyToClipboard(renderer: CliRenderer, text: string): Promise<void> {
  const sent = renderer.copyToClipboardOSC52(text)
  system ??= createHostClipboard?.() // Older hosts lack it.
  const result = await system?.writeText(text)
  if (!sent && result?.status !== "written")
    throw new Error("No clipboard can be reached. Run `logbook tasks --markdown`.")
}
