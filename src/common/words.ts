// Small pieces of the sentences that people and models read.

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en-US")} ${amount === 1 ? noun : plural}`
}

/** At most `limit` bytes of UTF-8, ending in an ellipsis when cut. */
export function clip(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, limit - Buffer.byteLength("…"))))
  return `${text.slice(0, read).trimEnd()}…`
}

/** The first few items, and how many more there are. */
export function some(items: readonly string[], most: number, separator = ", "): string {
  const more = items.length > most ? [`and ${items.length - most} more`] : []
  return [...items.slice(0, most), ...more].join(separator)
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000))
  const minutes = Math.floor(seconds / 60)
  const hours = Math.floor(minutes / 60)
  if (minutes < 1) return `${seconds}s`
  if (hours < 1) return `${minutes}m`
  if (hours < 24) return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`
  return `${Math.floor(hours / 24)}d`
}

export function dollars(cost: number): string {
  return cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`
}
