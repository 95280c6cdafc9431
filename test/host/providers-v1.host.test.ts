import { providers } from "./scenarios/providers.ts"

providers(1)
