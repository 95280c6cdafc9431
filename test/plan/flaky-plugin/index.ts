// Logbook in a host that fails to give a fork's session, as often as the file that FAILURES names says.
import { readFileSync, writeFileSync } from "node:fs"
import plugin from "../../../index.ts"

function fails() {
  const left = Number(readFileSync(process.env.FAILURES, "utf8"))
  if (left > 0) writeFileSync(process.env.FAILURES, String(left - 1))
  return left > 0
}

export default {
  ...plugin,
  setup(ctx) {
    async function get(input) {
      const session = await ctx.session.get(input)
      if (session.fork && fails()) throw new Error("The database is locked.")
      return session
    }
    return plugin.setup({ ...ctx, session: { ...ctx.session, get } })
  },
  server(input, options) {
    const { session } = input.client
    const get = session.get.bind(session)
    session.get = async (request) => {
      const answer = await get(request)
      return answer.data?.title.includes("(fork") && fails() ? { response: new Response("", { status: 500 }) } : answer
    }
    return plugin.server(input, options)
  },
}
