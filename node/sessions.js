import { load } from "./load.js"

export const { binary, describe, discover, launcher, list, match, name, resume, watch } =
  await load("src/sessions/index.ts")
