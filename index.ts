export { default } from "./src/opencode/index.ts"
