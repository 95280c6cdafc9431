// Pieces of the tools' JSON Schemas.

export const text = { type: "string" }
export const texts = { type: "array", items: text }

export function listOf(properties: object, required: string[]): object {
  return { type: "array", items: { type: "object", properties, required } }
}
