// The names that a build shows to operators and their scripts. Each function gives sorted lines.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startFleet } from "../support/fleet.js";
import { runProcess, spawnProducer } from "../support/process.js";

const sorted = (names: string[]) => [...new Set(names)].sort();
const matches = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), ([, name]) => name);

/** Every command, with each of its flags. */
export async function flagsOf(dist: string, words: string[] = []): Promise<string[]> {
  const { stdout } = await runProcess(process.execPath, [join(dist, "cli.js"), ...words, "--help"]);
  const [usage] = matches(stdout, /^Usage: (.*)/gm);
  const listed = stdout.split(/^Examples?:/m)[0];
  const flags = matches(listed, /^ {2}(-\S+(?: \S+)*)/gm).map(
    (flag) => `runlease ${[...words, flag].join(" ")}`,
  );
  const commands = usage.includes("[command]") ? matches(listed, /^ {2}(?!help)([a-z][a-z-]*) /gm) : [];
  const below = [];
  for (const command of commands) below.push(await flagsOf(dist, [...words, command]));
  return sorted([usage, ...flags, ...below.flat()]);
}

export async function metricsOf(dist: string) {
  const { spawnWorker, redis } = await startFleet();
  const cli = join(dist, "cli.js");
  const worker = await spawnWorker({}, cli);
  const producer = await spawnProducer(cli, { REDIS_URL: redis.url });
  const urls = [`${worker.url}/metrics`, `${producer.url}/metrics`, `${producer.url}/metrics/fleet`];
  const pages = await Promise.all(urls.map(async (url) => (await fetch(url)).text()));
  return sorted(matches(pages.join("\n"), /^# TYPE (runlease_.*)/gm));
}

/** The environment variables in the table of settings, as it was bundled. */
export function settingsOf(dist: string) {
  const chunks = readdirSync(dist).filter((file) => file.endsWith(".js"));
  const code = chunks.map((file) => readFileSync(join(dist, file), "utf8")).join("\n");
  return sorted(matches(code, /^ {2}\w+: \["([A-Z]+_[A-Z_]+)", /gm));
}
