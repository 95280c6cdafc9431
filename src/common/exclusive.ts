type KeysOf<Union> = Union extends unknown ? keyof Union : never

/** A union whose members cannot have each other's fields. Any field can still be read from it, and may be undefined. */
export type Exclusive<Union, All = Union> = Union extends unknown
  ? Union & { [Key in Exclude<KeysOf<All>, keyof Union>]?: never }
  : never
