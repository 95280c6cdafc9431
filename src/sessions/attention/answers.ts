// Turns what a person typed into the answer that a question takes.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { count } from "../../common/words.ts"
import type { Question } from "./request.ts"

type Value = string | number | boolean | string[]

/** One text for each question. A single question takes all the words, so that they need no quotes. */
export function formAnswer(questions: readonly Question[], texts: readonly string[]): Record<string, Value> {
  const given = questions.length === 1 ? [texts.join(" ")] : texts
  if (given.length !== questions.length) {
    const asked = questions.map(({ text }, index) => `\n  ${index + 1}. ${text}`).join("")
    throw new Refusal(`It asks ${count(questions.length, "question")}. Give one answer for each, in quotes:${asked}`)
  }
  return Object.fromEntries(
    questions.map((question, index) => [question.key, readAnswer(question, given[index] ?? "")]),
  )
}

export function readAnswer(question: Question, typed: string): Value {
  const text = typed.trim()
  if (!text) throw new Refusal(`The answer to ${quote(question.text)} is empty.`)
  switch (question.type) {
    case "multiselect": {
      // A label, or an answer in the person's own words, may have a comma in it.
      const parts = text.split(/\s*[,，、]\s*/).filter(Boolean)
      const isList = !optionFor(question, text) && parts.some((part) => optionFor(question, part))
      return (isList ? parts : [text]).map((part) => choose(question, part))
    }
    case "boolean":
      if (/^(y|yes|true|n|no|false)$/i.test(text)) return /^[yt]/i.test(text)
      throw new Refusal(`${quote(question.text)} takes yes or no, not ${quote(text)}.`)
    case "number":
    case "integer":
      if (Number.isFinite(Number(text))) return Number(text)
      throw new Refusal(`${quote(question.text)} takes a number, not ${quote(text)}.`)
    default:
      return choose(question, text)
  }
}

function choose(question: Question, text: string): string {
  const option = optionFor(question, text)
  // Of "4 workers" and "8 workers", a 2 may be the second option or two workers.
  const isAmount = (label: string) => /^\d/.test(label)
  const isPosition = option && isAmount(text) && option.label.toLowerCase() !== text.toLowerCase()
  if (isPosition && question.custom && question.options.every(({ label }) => isAmount(label)))
    throw new Refusal(`${text} may be an amount, or the option ${quote(option.label)}. Give a label, or add a word.`)
  const value = option?.value ?? (question.custom ? text : undefined)
  if (value !== undefined) return value
  const labels = question.options.map(({ label }) => label).join(", ")
  throw new Refusal(`${quote(text)} is not an option. The options are ${labels}.`)
}

/** By its label, or else by its number in the list. */
function optionFor({ options }: Question, text: string): Question["options"][number] | undefined {
  const labelled =
    options.find(({ label }) => label === text) ??
    options.find(({ label }) => label.toLowerCase() === text.toLowerCase())
  return labelled ?? (/^\d+$/.test(text) ? options[Number(text) - 1] : undefined)
}
