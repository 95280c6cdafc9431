// Each kind of receiver gets an alert as it takes it. The receivers are a loopback server and a script.
import { afterAll, beforeEach, expect, test } from "bun:test"
import { chmodSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { attentionAlert } from "../../src/app/notify/alert.ts"
import { deliver } from "../../src/app/notify/deliver.ts"
import { scratchHome, write } from "../harness/home.ts"

const posts = []
let answers = []
const receiver = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    posts.push({ at: Date.now(), headers: request.headers.toJSON(), body: await request.text() })
    return new Response(null, answers.shift())
  },
})
const home = scratchHome()
beforeEach(() => void posts.splice(0))
afterAll(() => {
  receiver.stop(true)
  home.remove()
})

const message = "In shop: tr '\\0' ' ' <!channel> @everyone ``` && rm -rf dist"
const alert = { title: "Permission: Build", message }
const session = { id: "ses_1", title: "Build", project: "/shop", branch: null }
const link = "https://box.test/server/aHR0cHM6Ly9ib3gudGVzdA/session/ses_1"
const sendTo = (path, pauses) =>
  deliver({ url: `http://127.0.0.1:${receiver.port}${path}`, link: "https://me:pw@box.test" }, alert, session, pauses)

test.each([
  [
    "/services/T0/B0/x1",
    {
      text: `Permission: Build\nIn shop: tr '\\0' ' ' &lt;!channel&gt; @everyone \`\`\` &amp;&amp; rm -rf dist\n${link}`,
      mrkdwn: false,
    },
  ],
  [
    "/api/webhooks/1/x",
    {
      content: `\`\`\`\nPermission: Build\n${message.replace("```", "`` `")}\n\`\`\`\n<${link}>`,
      allowed_mentions: { parse: [] },
    },
  ],
  ["/api/webhooks/1/x/slack", { mrkdwn: false }],
  ["/gotify/message?token=x", { ...alert, extras: { "client::notification": { click: { url: link } } } }],
])("%s gets its JSON", async (path, json) => {
  await sendTo(path)
  expect(posts[0].headers["content-type"]).toBe("application/json")
  expect(JSON.parse(posts[0].body)).toMatchObject(json)
})

test("any other address gets plain text, and the link without its login", async () => {
  await sendTo("/topic")
  expect(posts).toMatchObject([{ headers: { title: alert.title, click: link }, body: message }])
})

test("a 429 is tried again when the receiver says, a 500 is not, and the tries come to an end", async () => {
  answers = [{ status: 429, headers: { "retry-after": "0.1" } }]
  expect(await sendTo("/topic", [0, 0])).toMatchObject([{ failure: undefined }])
  expect(posts[1].at - posts[0].at).toBeGreaterThanOrEqual(95)
  for (const [status, tries] of [
    [500, 1],
    [503, 3],
  ]) {
    posts.length = 0
    answers = Array(tries).fill({ status })
    expect(await sendTo("/topic", [0, 0])).toMatchObject([{ failure: `it answered with HTTP ${status}` }])
    expect(posts).toHaveLength(tries)
  }
})

async function heardBy(name, words, about) {
  const program = write(join(home.root, name), '#!/bin/sh\n{ printf "%s\\n" "$2" "$LOGBOOK_LINK"; cat; } > "$0.out"')
  chmodSync(program, 0o755)
  await deliver({ command: [program], link: "https://box.test" }, words, about)
  return readFileSync(`${program}.out`, "utf8").split("\n")
}

test("notify-send gets a message with its escapes and markup taken out, and another program gets it as it is", async () => {
  const [escaped] = await heardBy("notify-send", alert, session)
  expect(escaped).toBe("In shop: tr '\\\\0' ' ' &lt;!channel&gt; @everyone ``` &amp;&amp; rm -rf dist")
  expect((await heardBy("other", alert, session)).slice(0, 2)).toEqual([message, link])
})

test("a secret is masked in the title, the message and the session", async () => {
  const attention = { kind: "permission", text: "API_KEY=made0up1value2 ./deploy.sh" }
  const about = { ...session, title: "Use https://me:made0up3@db.test", attention }
  const words = attentionAlert(about, attention)
  expect(words.message).toEndWith("API_KEY=[masked] ./deploy.sh")
  expect([words.title, ...(await heardBy("other", words, about))].join()).not.toContain("made0up")
})
