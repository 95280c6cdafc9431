import { scenarios } from "./scenarios/all.ts"

scenarios(1)
