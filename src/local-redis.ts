import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, constants, mkdirSync, openSync, readdirSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join, resolve } from "node:path";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { invalid, messageOf, RunleaseError } from "@runlease/core/run/errors.js";

export type LocalRedis = {
  url: string;
  /** Resolves once the server has ended, for whatever reason, with the end of its log. */
  exited: Promise<string>;
  /** Lets the server sync its data, and resolves once it has ended. */
  stop(): Promise<void>;
};

const HOST = "127.0.0.1";
const CLAIM_PREFIX = "claim-";
const CLAIM_WAIT_MS = 2000;
const PORT_ATTEMPTS = 5;
const KEPT_LOG_CHARS = 2000;

// Becomes the server, beside a watcher on descriptor 3. That closes at `stop` or when this process dies,
// even by SIGKILL. The watcher then asks the server to end, and insists after ten seconds.
const TETHER = `
(
  trap '' TERM
  read -r _ <&3
  kill -TERM 0
  ticks=0
  while kill -0 $$ && [ $((ticks += 1)) -le 200 ]; do sleep 0.05; done
  kill -KILL 0
) >/dev/null 2>&1 4<&- &
exec "$@" 3<&- 2>&1`;

/**
 * Starts a persistent Redis on loopback, with its data in `dataDir`/redis. `port` is a preference: when
 * it is taken, a free one is used, and whatever holds it is never contacted.
 */
export async function startLocalRedis(options: { dataDir: string; port?: number }): Promise<LocalRedis> {
  const command = findServer();
  const dir = resolve(options.dataDir, "redis");
  const claim = await claimDirectory(dir).catch((cause) => {
    throw invalid(`Cannot keep data in ${dir}: ${messageOf(cause)}. Choose another --data-dir.`);
  });
  if (claim === "in-use") {
    throw new RunleaseError(
      "CONFLICT",
      `Another "runlease dev" is using ${resolve(options.dataDir)}. Stop it, or choose another --data-dir.`,
    );
  }
  try {
    let port = options.port ?? 6379;
    for (let attempt = 1; ; attempt++) {
      const outcome = await launch(command, dir, port || (await freePort()), claim);
      if ("url" in outcome) return outcome;
      if (attempt === PORT_ATTEMPTS || !/Address already in use/.test(outcome.log)) {
        throw new RunleaseError(
          "UNAVAILABLE",
          `${command} did not start in ${dir}. Mend what its log names, or choose another --data-dir.\n${outcome.log}`,
        );
      }
      port = 0;
    }
  } finally {
    closeSync(claim);
  }
}

function findServer() {
  const command = ["redis-server", "valkey-server"].find((name) => !spawnSync(name, ["--version"]).error);
  if (command) return command;
  const install = process.platform === "darwin" ? "brew install redis" : "sudo apt-get install redis-server";
  throw new RunleaseError(
    "UNAVAILABLE",
    `Neither redis-server nor valkey-server is on PATH. Install one with "${install}", or set REDIS_URL to a Redis that is running.`,
  );
}

/**
 * Two servers on one append-only file would corrupt it. A claim is a named pipe that the server holds
 * open for reading, so it lasts exactly as long as the server and cannot go stale as a pid file does.
 * Each contender stakes its own before it looks for others, so two never both win. It keeps trying for a
 * moment, because the server of a killed `dev` may still be on its way out.
 */
async function claimDirectory(dir: string): Promise<number | "in-use"> {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const deadline = Date.now() + CLAIM_WAIT_MS;
  do {
    const own = join(dir, CLAIM_PREFIX + randomUUID());
    execFileSync("mkfifo", [own], { stdio: "pipe" });
    const descriptor = openPipe(own, constants.O_RDONLY);
    if (descriptor !== undefined) {
      const others = readdirSync(dir)
        .filter((name) => name.startsWith(CLAIM_PREFIX))
        .map((name) => join(dir, name))
        .filter((path) => path !== own);
      if (!others.some(isHeld)) {
        for (const path of others) await removePipe(path);
        return descriptor;
      }
      closeSync(descriptor);
      await removePipe(own);
    }
    await sleep(randomInt(50, 150));
  } while (Date.now() < deadline);
  return "in-use";
}

// Not rmSync: after a synchronous stat of a pipe, Node's realpathSync stops following links, and the next
// import from a pnpm tree fails.
const removePipe = (path: string) => unlink(path).catch(() => {});

function isHeld(claim: string) {
  const descriptor = openPipe(claim, constants.O_WRONLY);
  if (descriptor !== undefined) closeSync(descriptor);
  return descriptor !== undefined;
}

/** Nothing if a contender has removed the pipe, or if it is opened for writing and has no reader. */
function openPipe(path: string, mode: number) {
  try {
    return openSync(path, mode | constants.O_NONBLOCK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENXIO") return undefined;
    throw error;
  }
}

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, HOST), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Readiness is read from the log: an answer on the port could come from somebody else's server. */
function launch(command: string, dir: string, port: number, claim: number) {
  const settings = {
    bind: HOST,
    port,
    appendonly: "yes",
    appendfsync: "everysec",
    save: "",
    "maxmemory-policy": "noeviction",
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = spawn("/bin/sh", ["-c", TETHER, "sh", command, ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "pipe", "ignore", "pipe", claim],
    // Out of the terminal's process group, so that Ctrl-C leaves it up while the worker drains.
    detached: true,
  });
  const tether = server.stdio[3] as Writable;
  server.once("exit", () => tether.end());

  let log = "";
  const exited = new Promise<string>((resolveLog) => server.once("close", () => resolveLog(log)));
  async function stop() {
    tether.end();
    await exited;
  }

  return new Promise<LocalRedis | { log: string }>((settle, reject) => {
    server.on("error", reject);
    tether.on("error", reject);
    server.stdout?.setEncoding("utf8").on("data", (text: string) => {
      log += text;
      if (log.includes("Ready to accept connections"))
        settle({ url: `redis://${HOST}:${port}`, exited, stop });
      log = log.slice(-KEPT_LOG_CHARS);
    });
    void exited.then(() => settle({ log }));
  });
}
