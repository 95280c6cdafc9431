// OpenCode 1 draws toasts only on its own pages, so ours show them at their foot.

import { wrap } from "../../common/text.ts"
import { draw } from "../kit/draw.ts"
import { box, type Element } from "../kit/elements.ts"
import { line, toned } from "../kit/line.ts"
import { createEffect, createSignal, onCleanup } from "../kit/runtime.ts"
import type { Screen, Toast } from "../kit/screen.ts"

const SHOWN_MS = 5000

export function pageToast(): { show(toast: Toast): void; element(screen: Screen): Element } {
  const [toast, setToast] = createSignal<Toast>()
  createEffect(() => {
    const timer = toast() && setTimeout(() => setToast(undefined), SHOWN_MS)
    onCleanup(() => clearTimeout(timer))
  })
  return {
    show: setToast,
    element(screen) {
      const lines = draw(screen, ({ columns }) => {
        const { variant = "info", title, message } = toast() ?? {}
        const text = [title, message].filter(Boolean).join(": ")
        return text
          ? wrap(text, columns, 3).map((part) => line(toned(variant === "info" ? "text" : variant, part)))
          : []
      })
      return box({ flexShrink: 0, paddingX: 2, children: lines })
    },
  }
}
