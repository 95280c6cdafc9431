// A request is a permission or a question that waits for a person. Both hosts' requests are put into one shape here.

import { type Fields, isFields } from "../../common/loose.ts"
import { kindOf } from "../../common/tool-kinds.ts"
import { clip } from "../../common/words.ts"

/** A request is kept in the presence file, which every listing reads. */
const LONGEST_TEXT_BYTES = 200_000

export interface OpenRequest {
  id: string
  kind: "permission" | "question"
  since: string
  /** The whole command, the file, or the questions with their options. */
  text: string
  /** What a permission is for, in the host's words, such as `shell` or `edit`. */
  action?: string
  /** What else there is to know before allowing it: an edit's patch, or a call's input. */
  detail?: string
  /** The patterns that "always" would allow from then on. */
  always?: string[]
  questions?: Question[]
  /** `text` or `detail` was too long to keep whole. */
  cut?: true
}

export interface Question {
  /** The name under which the host expects the answer. */
  key: string
  text: string
  /** OpenCode's type of form field: `string`, `multiselect`, `boolean`, `number` and so on. */
  type: string
  options: { value: string; label: string; description?: string }[]
  /** Whether words other than the options will do. */
  custom: boolean
}

/** A permission in OpenCode 2's terms. */
export interface Permission {
  id: string
  action: string
  resources: readonly string[]
  save?: readonly string[]
  metadata?: Fields
}

/** A question in OpenCode 2's terms. */
export interface Form {
  id: string
  fields: readonly (Partial<Omit<Question, "text">> & { key: string; title?: string; description?: string })[]
}

/** `input` is that of the tool call that asks, if it is known. */
export function permissionRequest(permission: Permission, input?: Fields): OpenRequest {
  const { id, action, save = [] } = permission
  const whole = describePermission(permission, input)
  const [text, detail] = [clip(whole.text, LONGEST_TEXT_BYTES), clip(whole.detail, LONGEST_TEXT_BYTES)]
  return {
    id,
    kind: "permission",
    since: new Date().toISOString(),
    text,
    action,
    ...(detail && { detail }),
    always: [...new Set(save)],
    ...((text !== whole.text || detail !== whole.detail) && { cut: true }),
  }
}

function describePermission(
  { action, resources, metadata = {} }: Permission,
  input?: Fields,
): { text: string; detail: string } {
  if (kindOf(action) === "run") {
    // `resources` are the command's parts, without what joins them. A call may also ask for a command not its own.
    const whole = [metadata.command, input?.command].find(
      (command) => typeof command === "string" && resources.every((part) => command.includes(part)),
    )
    const detail = typeof input?.workdir === "string" ? `In ${input.workdir}` : ""
    return { text: typeof whole === "string" ? whole : resources.join("\n"), detail }
  }
  const patch = patchOf(metadata)
  if (patch) return { text: resources.join("\n"), detail: patch }
  const known = input ?? metadata
  return {
    text: [action, ...resources.filter((resource) => resource !== "*")].join(" "),
    detail: Object.keys(known).length > 0 ? JSON.stringify(known, null, 2) : "",
  }
}

/** OpenCode 1 gives one `diff`, and OpenCode 2 a patch for each file. */
function patchOf({ diff, files }: Fields): string {
  const patches = typeof diff === "string" ? [diff] : [files].flat().map((file) => isFields(file) && file.patch)
  return patches
    .flatMap((patch) => (typeof patch === "string" ? patch.replace(/^Index: .*\n=+\n/, "").replace(/\n$/, "") : []))
    .join("\n")
}

export function questionRequest({ id, fields }: Form): OpenRequest {
  const questions = fields.map(({ key, title, description, type = "string", options = [], custom }) => ({
    key,
    text: description ?? title ?? key,
    type,
    options,
    custom: custom ?? options.length === 0,
  }))
  const lines = questions.map(({ text, options }) =>
    options.length > 0 ? `${text} (${options.map(({ label }) => label).join(" / ")})` : text,
  )
  return { id, kind: "question", since: new Date().toISOString(), text: lines.join("\n"), questions }
}

/** The `question` tool's input as a form. OpenCode 1 announces it in this shape, and both databases store it so. */
export function formOf(id: string, questions: unknown): Form {
  const listOf = (value: unknown) => [value].flat().filter(isFields)
  const fields = listOf(questions).map(({ question, options, multiple }, index) => ({
    key: `q${index}`,
    description: String(question),
    type: multiple ? "multiselect" : "string",
    custom: true,
    options: listOf(options).map(({ label, description }) => ({
      value: String(label),
      label: String(label),
      ...(typeof description === "string" && { description }),
    })),
  }))
  return { id, fields }
}
