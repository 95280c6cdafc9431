// An npm registry on loopback that serves our run-time dependencies from node_modules, so that installs need no network.
import { existsSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { ROOT } from "./home.ts"

const readJSON = (...path) => JSON.parse(readFileSync(join(ROOT, ...path), "utf8"))

/** Packs the working tree into a scratch home, and returns the spec by which OpenCode and npm install it. */
export function pack({ root, env }) {
  const { stdout, stderr, success } = Bun.spawnSync(["npm", "pack", "--offline", ROOT], { cwd: root, env })
  if (!success) throw new Error(`npm pack failed:\n${stderr}`)
  return `opencode-logbook@${join(root, String(stdout).trim())}`
}

export function startRegistry() {
  const packages = Object.entries(readJSON("package-lock.json").packages)
    .filter(([folder, { dev }]) => folder && !dev && existsSync(join(ROOT, folder, "package.json")))
    .map(([folder]) => ({ folder: join(ROOT, folder), manifest: readJSON(folder, "package.json") }))

  function tarball({ folder }) {
    const tar = ["tar", "-cf", "-", "--exclude", "node_modules", "-C", dirname(folder), basename(folder)]
    return Bun.gzipSync(Bun.spawnSync(tar).stdout, { level: 1 })
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const name = decodeURIComponent(new URL(request.url).pathname.slice(1))
      const file = packages[/^-\/(\d+)\.tgz$/.exec(name)?.[1]]
      if (file) {
        file.tarball ??= tarball(file)
        return new Response(file.tarball)
      }
      const versions = packages.flatMap(({ manifest }, index) =>
        manifest.name === name
          ? [[manifest.version, { ...manifest, dist: { tarball: `${server.url}-/${index}.tgz` } }]]
          : [],
      )
      if (versions.length === 0) return Response.json({ error: "Not found" }, { status: 404 })
      return Response.json({ name, "dist-tags": { latest: versions[0][0] }, versions: Object.fromEntries(versions) })
    },
  })

  return {
    env: {
      npm_config_registry: String(server.url),
      npm_config_audit: "false",
      npm_config_fund: "false",
      npm_config_update_notifier: "false",
    },
    stop: () => server.stop(true),
  }
}
