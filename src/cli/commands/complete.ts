// Shell completions. The script that a shell loads calls `logbook complete -- WORDS` on each Tab.
import type { Command } from "commander"
import { OPTION_KEYS } from "../../app/options.ts"
import { plain } from "../../common/text.ts"
import { STATUSES } from "../../plan/model/task.ts"
import { list } from "../../sessions/list.ts"
import { STATES } from "../../sessions/session.ts"
import { examples } from "../options.ts"

type Offer = (value: string, description: string) => void

/** Call it last: it learns the other commands from `program`. */
export async function addComplete(program: Command): Promise<void> {
  const { default: tab } = await import("@bomb.sh/tab/commander")
  const { commands } = tab(program)
  const words = (all: readonly string[]) => (offer: Offer) => {
    for (const word of all) offer(word, "")
  }
  for (const command of commands.values()) {
    for (const [name, value] of [...command.arguments, ...command.options]) {
      if (name === "session") value.handler = offerSessions
      if (name === "state") value.handler = words(STATES)
      if (name === "option") value.handler = words(OPTION_KEYS)
      if (name === "status") value.handler = words(STATUSES)
    }
  }
  program.commands
    .find((command) => command.name() === "complete")
    ?.description("print a completion script for bash, zsh, fish or powershell")
    .addHelpText("after", examples("source <(logbook complete bash)", "logbook complete fish | source"))
}

function offerSessions(offer: Offer): void {
  // A shell may expand what it is offered.
  for (const { id, title } of list().sessions) if (/^[\w-]+$/.test(id)) offer(id, plain(title))
}
