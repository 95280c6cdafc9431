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

export function readSkill(): Skill {
  const name = "task-planning"
  const path = fileURLToPath(new URL(`../../skills/${name}/SKILL.md`, import.meta.url))
  try {
    const [, frontmatter = "", content = ""] = /^(?:---(.*?)\n---)?(.*)$/s.exec(readFileSync(path, "utf8")) ?? []
    return { name, path, description: /^description: *(.*)/m.exec(frontmatter)?.[1] ?? "", content: content.trim() }
  } catch (error) {
    throw fileError(`read ${path}`, error)
  }
}
