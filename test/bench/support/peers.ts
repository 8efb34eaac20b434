import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../../support/cleanup.js";
import { freePort } from "../../support/ports.js";
import { startPostgres } from "../../support/postgres.js";
import { ROOT, spawnProcess } from "../../support/process.js";
import { CACHE } from "./program.js";

const MANIFEST = join(ROOT, "test/bench/peers/package.json");

function installPackages() {
  const installed = join(CACHE, "installed.json");
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(MANIFEST))) return;
  console.error("Installing Restate and DBOS into .cache/bench.");
  mkdirSync(CACHE, { recursive: true });
  copyFileSync(MANIFEST, join(CACHE, "package.json"));
  // One of the install scripts reports to its maker, and none is needed.
  const args = ["install", "--prefix", CACHE, "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", args, { stdio: ["ignore", 2, 2] });
  copyFileSync(MANIFEST, installed);
}

/** With PostgreSQL's default settings, which sync each commit. */
export function startDbosPostgres() {
  installPackages();
  return startPostgres({ isDurable: true });
}

/** One node with Restate's default settings, which sync each commit. */
export async function startRestate() {
  installPackages();
  const [dir, node, admin, ingress] = [tempDir(), await freePort(), await freePort(), await freePort()];
  const config = `
    disable-telemetry = true
    listen-mode = "tcp"
    bind-ip = "127.0.0.1"
    advertised-host = "127.0.0.1"
    bind-port = ${node}
    log-filter = "warn,restate_admin=info"
    admin.bind-port = ${admin}
    ingress.bind-port = ${ingress}`;
  writeFileSync(join(dir, "restate.toml"), config);
  const program = `node_modules/@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
  const server = spawnProcess(join(CACHE, program), ["--config-file", "restate.toml"], {}, { cwd: dir });
  await server.waitForOutput(/Admin API starting/, { timeoutMs: 60_000 });
  return { pid: server.pid, url: `http://127.0.0.1:${ingress}`, adminUrl: `http://127.0.0.1:${admin}` };
}
