import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { fileError } from "../common/errors.ts"

export interface Skill {
  name: string
  description: string
  path: string
  /** Without the frontmatter. */
  content: string
}

const name = "task-planning"

export function readSkill(): Skill {
  const path = fileURLToPath(new URL(`../../skills/${name}/SKILL.md`, import.meta.url))
  try {
    const [, frontmatter = "", content = ""] = /^(?:---(.*?)\n---)?(.*)$/s.exec(readFileSync(path, "utf8")) ?? []
    return { name, path, description: /^description: *(.*)/m.exec(frontmatter)?.[1] ?? "", content: content.trim() }
  } catch (error) {
    throw fileError(`read ${path}`, error)
  }
}

/** A system prompt without our entry in its list of skills. */
export function withoutSkill(system: string): string {
  return system.replace(/ *<skill>.*?<\/skill>\n?/gs, (entry) => (entry.includes(`>${name}<`) ? "" : entry))
}
