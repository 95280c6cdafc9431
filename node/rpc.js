import { load } from "./load.js"

export const { Logbook } = await load("src/rpc.ts")
