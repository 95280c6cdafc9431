// Elements without JSX, which OpenCode does not compile in an installed package.
import type { BoxProps, SpanProps, TextProps } from "@opentui/solid"
import type { JSX } from "@opentui/solid/jsx-runtime"
import { createMemo, jsx, untrack } from "./runtime.ts"

export type Element = JSX.Element

/** Any prop but a handler may be an accessor, and then follows it. */
type Live<Props> = {
  [Name in keyof Props]?: Name extends `on${string}` ? Props[Name] : Props[Name] | (() => Props[Name])
}

function element<Props>(type: string): (props: Live<Props>) => Element {
  return (props) => {
    const entries = Object.entries(props).map(([name, value]) => {
      const live = typeof value === "function" && !name.startsWith("on")
      return [name, { enumerable: true, ...(live ? { get: value } : { value }) }]
    })
    return jsx(type, Object.defineProperties({}, Object.fromEntries(entries)))
  }
}

export const box = element<BoxProps>("box")
export const text = element<TextProps>("text")
export const span = element<SpanProps & { style: { fg?: TextProps["fg"]; bold?: boolean } }>("span")

/** What `render` makes of a value, made anew when the value is another, and nothing while it is falsy. */
export function keyed<Value>(value: () => Value | false | undefined, render: (value: Value) => Element): Element {
  const current = createMemo(value)
  const rendered = createMemo(() => {
    const now = current()
    return now ? untrack(() => render(now)) : null
  })
  return rendered as unknown as Element // Solid takes an accessor wherever it takes an element.
}
