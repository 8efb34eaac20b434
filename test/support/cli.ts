import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.js";
import type { FleetOptions } from "./fleet.js";
import { startFleet } from "./fleet.js";
import { startHttpApi } from "./http-api.js";
import { CLI, runCli, spawnCli, spawnProcess } from "./process.js";

export function tempFile(name: string, content: string | Buffer) {
  const path = join(tempDir(), name);
  writeFileSync(path, content);
  return path;
}

export const jsonLines = (text: string) =>
  text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

/** A fleet under a prefix of its own, with a producer, and the command pointed at it. */
export async function startCliFleet({ adminKey, ...options }: FleetOptions & { adminKey?: string }) {
  const fleet = await startFleet({ store: { prefix: randomUUID() }, ...options });
  const producer = await startHttpApi({ ...fleet.store, adminKey });
  const env = { RUNLEASE_URL: producer.url, RUNLEASE_API_KEY: adminKey };
  return {
    ...fleet,
    producer,
    env,
    cli: (...args: string[]) => runCli(args, env),
    spawn: (...args: string[]) => spawnCli(args, env),
    /** In a pseudo-terminal, where stdout holds all that is shown. */
    inTerminal(...args: string[]) {
      const words = [process.execPath, CLI, ...args].map((word) => `'${word}'`);
      const how =
        process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c"] : ["-qe", "/dev/null", "-c"];
      // Under a shell that stays, since script waits for every child that it has, the tether's watcher too.
      const child = spawnProcess(
        "sh",
        ["-c", 'script "$@" </dev/null; exit $?', "sh", ...how, words.join(" ")],
        env,
      );
      return { ...child, result: async () => ({ ...(await child.exited), stdout: child.stdout() }) };
    },
  };
}
