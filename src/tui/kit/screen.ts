import type { CliRenderer, RGBA } from "@opentui/core"
import type { Views } from "../../app/views.ts"
import type { Signal } from "../../sessions/presence/activity.ts"
import type { Tone } from "./line.ts"

export const PANELS = ["tasks", "research"] as const
/** Before a panel's name, wherever the host needs an id for it. */
export const PANEL_PREFIX = "logbook."

/** The project id that OpenCode gives to every folder outside git. */
export const NO_PROJECT = "global"

export type PanelName = (typeof PANELS)[number]

export interface SessionInfo {
  id: string
  title: string
  directory: string
  parentID?: string
}

/** What the TUI half needs from either OpenCode. Methods that return no promise are reactive. */
export interface Screen {
  renderer: CliRenderer
  views: Views
  /** With no session id, anything may have changed. Both return the function that unsubscribes. */
  onChange(listener: (sessionID?: string) => void): () => void
  onSignal(listener: (signal: Signal) => void): () => void

  /** The id of the session on screen. */
  current(): string | undefined
  session(sessionID: string): SessionInfo | undefined
  isBusy(sessionID: string): boolean
  /** From the host itself: `isBusy` is false for a moment after the TUI has started. */
  askIsBusy(sessionID: string): Promise<boolean>
  children(sessionID: string): SessionInfo[]
  /** The top-level sessions of a session's project, in all its worktrees and subfolders, latest first. */
  projectSessions(sessionID: string, most: number): Promise<Pick<SessionInfo, "id" | "title">[]>

  /** `raised` is the background of an element that stands out. */
  colour(tone: Tone | "raised"): RGBA
  /** Kept across restarts. */
  isFolded(block: PanelName): boolean
  setFolded(block: PanelName, folded: boolean): void

  openPanel(name: PanelName): void
  toast(toast: Toast): void
  /** The host's notice for when a person is needed: a sound or a desktop notification, as they have set it. */
  callForAttention(notice: { title: string; message: string }): void
  /** Both give undefined when the dialog is dismissed. */
  ask(question: { title: string; value?: string; placeholder?: string }): Promise<string | undefined>
  choose<Value>(choice: { title: string; current?: Value; options: Option<Value>[] }): Promise<Value | undefined>
}

export interface Toast {
  variant: "success" | "info" | "warning" | "error"
  title?: string
  message: string
}

interface Option<Value> {
  title: string
  value: Value
  footer?: string
}

/** An open panel, as the host holds it. */
export interface PanelFrame {
  sessionID: string
  close(): void
  /** Binds keys, such as "up" or "shift+k", for as long as the panel is open and has the focus. */
  bind(keys: [key: string, run: () => void][]): void
}
