// The commands that a process sends while there is no work, which some services bill for.
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { createProducer } from "runlease";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { CALLBACKS } from "../support/receiver.js";
import { printTable, readOptions } from "./support/report.js";

const SECONDS_A_MONTH = 30 * 86_400;

async function measure(process: "worker" | "producer" | "client", shards: number, seconds: number) {
  const fleet = await startFleet({ store: { shards, ...CALLBACKS } });
  await fleet.client.list();
  if (process === "worker") await fleet.worker();
  if (process === "producer")
    onCleanup((await createProducer({ ...fleet.store, port: 0, log: pino({ level: "silent" }) })).close);
  const monitor = await fleet.redis.client.monitor();
  onCleanup(() => monitor.disconnect());
  // Past what starting sends.
  await sleep(seconds * 100);
  let [sent, inside] = [0, 0];
  monitor.on("monitor", (_time, _args, source) => (source === "lua" ? inside++ : sent++));
  await sleep(seconds * 1000);
  return {
    process,
    shards,
    "commands/s": sent / seconds,
    "millions a month": ((sent / seconds) * SECONDS_A_MONTH) / 1e6,
    "inside scripts/s": inside / seconds,
    connections:
      String(await fleet.redis.client.client("LIST"))
        .trim()
        .split("\n").length - (process === "client" ? 2 : 3),
  };
}

export async function run(args: string[]) {
  const { seconds } = readOptions(args, { seconds: 30 });
  const cases = [
    ["worker", 1],
    ["worker", 4],
    ["producer", 1],
    ["producer", 4],
    ["client", 1],
  ] as const;
  printTable(
    `One idle process, over ${seconds} s`,
    await Promise.all(cases.map(([process, shards]) => measure(process, shards, seconds))),
  );
}
