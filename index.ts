export { default } from "./src/server/index.ts"
