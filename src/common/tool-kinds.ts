// What each tool does, by its name on either host.

const TOOLS = {
  read: "read grep glob list lsp webfetch websearch codesearch skill todoread research_recall".split(" "),
  ask: ["question"],
  /** These write only to the plan or the notebook. */
  record: ["tasks", "todowrite", "research_log"],
  edit: ["edit", "multiedit", "write", "patch", "apply_patch"],
  run: ["shell", "bash"],
  experiment: ["research_run"],
  delegate: ["subagent", "task"],
}

type KnownKind = keyof typeof TOOLS
/** A tool of an MCP server or of another plugin is `unknown`. */
export type ToolKind = KnownKind | "unknown"

const KINDS = new Map(Object.entries(TOOLS).flatMap(([kind, tools]) => tools.map((tool) => [tool, kind as KnownKind])))

export function kindOf(tool: string): ToolKind {
  return KINDS.get(tool) ?? "unknown"
}

export function toolsThat(...kinds: KnownKind[]): string[] {
  return kinds.flatMap((kind) => TOOLS[kind])
}

export function mayWrite(tool: string): boolean {
  return !["read", "ask", "record"].includes(kindOf(tool))
}
