import { type CliRenderer, createHostClipboard, type HostClipboardService } from "@opentui/core"

// It stays open: on X11 and Wayland the text goes when its owner does.
let system: HostClipboardService | undefined

/** Offers the text to the terminal, which works over SSH, and to the system, which works in any terminal. */
export async function copyToClipboard(renderer: CliRenderer, text: string): Promise<void> {
  const sent = renderer.copyToClipboardOSC52(text)
  system ??= createHostClipboard()
  const { status } = await system.writeText(text)
  if (!sent && status !== "written") throw new Error("No clipboard can be reached. Run `logbook tasks --markdown`.")
}
