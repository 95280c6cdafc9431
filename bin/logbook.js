#!/usr/bin/env node
import { load } from "../node/load.js"

const { main } = await load("src/cli/main.ts")
await main(process.argv)
