import { researchScenarios } from "./scenarios.ts"

researchScenarios(2)
