// Tells the server half that a stopped session has been looked at, so that it is not `unfinished`.
import { onCleanup } from "./kit/runtime.ts"
import type { Screen } from "./kit/screen.ts"

/** `shown` is the top-level session on screen. It lasts as long as the Solid root that it is called in. */
export function reportLooks(screen: Screen, shown: () => string | undefined): void {
  const { renderer, views } = screen
  /** Undefined in a terminal that does not say, as tmux by default. */
  let hasFocus: boolean | undefined
  /** The session whose latest stop has been reported as looked at. */
  let looked: string | undefined

  function report(sessionID: string, how: "looked" | "shown"): void {
    looked = how === "looked" ? sessionID : undefined
    views.seen({ sessionID, how }).catch(() => {}) // Logbook is off, or the server is away.
  }

  function personIsHere(): void {
    const sessionID = shown()
    if (sessionID && sessionID !== looked && !screen.isBusy(sessionID)) report(sessionID, "looked")
  }

  function focused(): void {
    hasFocus = true
    personIsHere()
  }

  function blurred(): void {
    hasFocus = false
  }

  const unsubscribe = screen.onSignal(({ type, sessionID }) => {
    if (type !== "ended") return
    if (sessionID === looked) looked = undefined
    if (sessionID === shown() && hasFocus !== false) report(sessionID, hasFocus ? "looked" : "shown")
  })
  renderer.on("focus", focused).on("blur", blurred)
  // Before the host's own listeners, which may keep a key to themselves.
  renderer.keyInput.prependListener("keypress", personIsHere)
  onCleanup(() => {
    unsubscribe()
    renderer.off("focus", focused).off("blur", blurred)
    renderer.keyInput.off("keypress", personIsHere)
  })
}
