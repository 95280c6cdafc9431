// A task's optional fields. The type, the decoder, the repair of input, the history and the tool's schema all follow
// this table, so a new field is one entry here.

export const PRIORITIES = ["high", "medium", "low"] as const
export type Priority = (typeof PRIORITIES)[number]

export interface ValueOfKind {
  text: string
  ids: string[]
  priority: Priority
  flag: true
}

export interface FieldSpec {
  kind: keyof ValueOfKind
  /** `offered`: in the tool's schema. `accepted`: left out of it to save tokens. `none`: only Logbook sets it. */
  input: "offered" | "accepted" | "none"
  /** What models and other tools call it, separated by spaces. */
  synonyms?: string
}

const SPECS = {
  note: { kind: "text", input: "offered", synonyms: "notes reason details detail comment blocked-reason" },
  priority: { kind: "priority", input: "offered", synonyms: "prio" },
  active_form: { kind: "text", input: "accepted" },
  depends_on: { kind: "ids", input: "offered", synonyms: "depends dependencies deps blocked-by requires" },
  check: { kind: "text", input: "offered" },
  group: { kind: "flag", input: "none" },
  /** Its line in a file is marked `[P]`. */
  parallel: { kind: "flag", input: "none" },
  /** The id that the model's last `todowrite` list gave it, where that differs from its own. */
  todo_id: { kind: "text", input: "none" },
} as const satisfies Record<string, FieldSpec>

export type OptionalField = keyof typeof SPECS
export type OptionalFields = { [Name in OptionalField]?: ValueOfKind[(typeof SPECS)[Name]["kind"]] }

/** In the order in which they are stored. */
export const OPTIONAL_FIELDS = Object.entries(SPECS) as [OptionalField, FieldSpec][]
export const INPUT_FIELDS = OPTIONAL_FIELDS.filter(([, { input }]) => input !== "none")

const KNOWN = new Set(["id", "parent_id", "status", "summary", ...Object.keys(SPECS)])

export function isKnownField(name: string): boolean {
  return KNOWN.has(name)
}
