import { execFileSync, spawnSync } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { closeSync, constants, mkdirSync, openSync, readdirSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { invalid, messageOf, RunleaseError } from "@runlease/contract";
import type { LocalServer } from "./local-server.js";
import { freePort, HOST, spawnServer } from "./local-server.js";

export type LocalRedis = LocalServer & { url: string };

const CLAIM_PREFIX = "claim-";
const CLAIM_WAIT_MS = 2000;
const PORT_ATTEMPTS = 5;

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
    `Neither redis-server nor valkey-server is on PATH. Install one with "${install}". For "runlease dev", REDIS_URL can name a Redis that is running instead.`,
  );
}

/**
 * Two servers on one append-only file would corrupt it. A claim is a named pipe that the server holds
 * open for reading, so it lasts exactly as long as the server and cannot go stale as a pid file does.
 * Each process makes its own before it looks for others, so two never both win. It keeps trying for a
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
const removePipe = (path: string) =>
  unlink(path).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));

function isHeld(claim: string) {
  const descriptor = openPipe(claim, constants.O_WRONLY);
  if (descriptor !== undefined) closeSync(descriptor);
  return descriptor !== undefined;
}

/** Nothing if another process has removed the pipe, or if it is opened for writing and has no reader. */
function openPipe(path: string, mode: number) {
  try {
    return openSync(path, mode | constants.O_NONBLOCK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENXIO") return undefined;
    throw error;
  }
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
  return new Promise<LocalRedis | { log: string }>((settle) => {
    const server = spawnServer(command, args, {
      cwd: dir,
      env: { PATH: process.env.PATH },
      holds: claim,
      onLog(log) {
        if (log.includes("Ready to accept connections"))
          settle({ url: `redis://${HOST}:${port}`, ...server });
      },
    });
    void server.exited.then((log) => settle({ log }));
  });
}
