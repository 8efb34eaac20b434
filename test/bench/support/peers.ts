import { execFileSync } from "node:child_process";
import {
  chownSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { onCleanup, tempDir } from "../../support/cleanup.js";
import { freePort } from "../../support/ports.js";
import { ROOT, spawnProcess } from "../../support/process.js";
import { CACHE } from "./program.js";
import { UsageError } from "./report.js";

const MANIFEST = join(ROOT, "test/bench/peers/package.json");
const POSTGRES = "/usr/lib/postgresql";
const IS_ROOT = process.getuid?.() === 0;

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

function postgresPrograms() {
  const find = () =>
    (existsSync(POSTGRES) ? readdirSync(POSTGRES) : [])
      .map((version) => join(POSTGRES, version, "bin"))
      .findLast((bin) => existsSync(join(bin, "initdb")));
  if (!find() && existsSync("/usr/bin/apt-get")) {
    console.error("Installing postgresql with apt-get, since DBOS needs it.");
    const install = "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql";
    execFileSync(IS_ROOT ? "env" : "sudo", ["sh", "-c", install], { stdio: ["inherit", 2, 2] });
  }
  const bin = find();
  if (bin) return bin;
  throw new UsageError(
    `DBOS needs PostgreSQL under ${POSTGRES}. Install it, or leave dbos out of --contenders.`,
  );
}

/** A cluster with PostgreSQL's default settings, which sync each commit. */
export async function startPostgres() {
  installPackages();
  const bin = postgresPrograms();
  const [dir, port] = [tempDir(), await freePort()];
  // PostgreSQL refuses to run as root.
  const asUser = IS_ROOT ? ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] : [];
  if (IS_ROOT) chownSync(dir, Number(execFileSync("id", ["-u", "postgres"])), -1);
  const start = (program: string, args: string) =>
    spawnProcess("env", [...asUser, join(bin, program), ...args.split(" ")], {}, { cwd: dir });

  const init = start("initdb", "-D data -U bench -A trust -E UTF8 --no-sync");
  if ((await init.exited).code !== 0) throw new Error(init.stderr());
  const server = start("postgres", `-D data -h 127.0.0.1 -p ${port} -c unix_socket_directories=`);
  // Killed outright, it would leave its shared memory behind.
  onCleanup(() => {
    server.kill("SIGQUIT");
    return server.exited;
  });
  await server.waitForOutput(/ready to accept connections/);
  return { pid: server.pid, url: `postgresql://bench@127.0.0.1:${port}/bench` };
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
