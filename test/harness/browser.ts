// The system's own Chromium: nothing is downloaded.
import { chromium } from "playwright-core"

export const CHROMIUM = [
  process.env.CHROMIUM,
  "chromium-headless-shell", // Without the browser's own windows, which take a third of the time.
  "chromium",
  "chromium-browser",
  "google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
  .map((name) => name && Bun.which(name))
  .find(Boolean)

export const openBrowser = () => chromium.launch({ executablePath: CHROMIUM })
