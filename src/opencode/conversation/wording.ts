// Tells from their words that a person wants the agent to stop, or that the agent wants an answer.

/** "Stop here" and "do T1, then stop" are orders to stop. "Stop the server" and "don't stop" are not. */
const ORDER_TO_STOP = new RegExp(
  String.raw`(?:^|[.,;:!?\n—-]|\b(?:and|then|but|please|just|now|ok|okay|let's|can|you|should))\s{0,9}` +
    String.raw`\b(?:stop|pause|halt|wait|hold (?:on|off))\b` +
    String.raw`(?= ?(?:$|[.,;:!?\n—-]|(?:and|here|there|now|please|after|before|work|working|everything|that|it|what|for (?:me|my|now|today)|until (?:I|we))\b))`,
  "i",
)
const ORDER_TO_LEAVE =
  /\b(?:change|touch|do) nothing\b|\b(?:don['’]?t|do not) (?:(?:change|touch|edit|do) anything(?! else| outside| in\b)|continue|proceed|start yet)|\bmake no changes\b|^停|先停|停下|暂停|别动|不要改/i

const QUESTION = /\?(?![\w=&./])|[？؟]/
const REQUEST =
  /\b(?:let me know|tell me (?:if|whether|which|when)|please (?:confirm|choose|approve|advise|decide|review)|say the word|(?:once|if|when|until|unless) you (?:confirm|approve|agree)|your (?:confirmation|approval|permission|go-ahead|decision|answer|call|ok))\b|请确认/i

export function asksToStop(prompt: string): boolean {
  const prose = withoutCode(prompt).trim()
  return ORDER_TO_STOP.test(prose) || ORDER_TO_LEAVE.test(prose)
}

/** A question may stand anywhere in a reply: a warning or a list of options often follows it. */
export function asksPerson(reply: string): boolean {
  const prose = withoutCode(reply)
  return QUESTION.test(prose) || REQUEST.test(prose)
}

function withoutCode(markdown: string): string {
  return markdown.replace(/```.*?```|`[^`\n]*`/gs, "code")
}
