import type { Finding } from "@runlease/contract";
import { counted, messageOf, ok, RunleaseError, serious, warning } from "@runlease/contract";
import type { StoreOptions } from "@runlease/core/features";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { cellText } from "../table.js";

const ANSWER_MS = 10_000;

async function askRedis(settings: StoreOptions): Promise<Finding[]> {
  const { diagnoseRedis } = await import("@runlease/producer/diagnosis");
  return diagnoseRedis(settings);
}

function producerProblem(error: unknown, isNeeded: boolean): Finding {
  const code = error instanceof RunleaseError && error.code;
  const fix =
    code === "UNAUTHORIZED" || code === "FORBIDDEN"
      ? "Set RUNLEASE_API_KEY to a key that may read every space, or set REDIS_URL."
      : "Check that it runs at RUNLEASE_URL, and read its log. Workers and the library do without it.";
  return (isNeeded ? serious : warning)("producer", messageOf(error), fix);
}

/** Asks Redis itself if REDIS_URL is set. Otherwise the producer knows which Redis is meant. */
async function examine(cli: CliContext): Promise<Finding[]> {
  const api = cli.api();
  const settings = cli.storeSettings();
  const hasRedis = settings.redis !== undefined;
  const asking = api
    .call<{ findings?: Finding[] }>(hasRedis ? "GET /readyz" : "GET /v1/diagnosis", { answerMs: ANSWER_MS })
    .then(({ findings = [] }) => [ok("producer", `${api.url} answers.`), ...findings])
    .catch((error) => [producerProblem(error, cli.hasProducerUrl() || !hasRedis || api.hasAnswered)]);
  if (hasRedis) return (await Promise.all([asking, askRedis(settings)])).flat();

  const findings = await asking;
  if (api.hasAnswered) return findings;
  if (!cli.hasProducerUrl()) return [...findings, ...(await askRedis(settings))];
  return [
    ...findings,
    warning("redis", "It was not checked.", "Set REDIS_URL, to check it without the producer."),
  ];
}

function report({ findings }: { findings: Finding[] }) {
  const row = (level: string, check: string, text: string) =>
    `${level.padEnd(9)}${check.padEnd(13)}${cellText(text)}`;
  const rows = findings.flatMap(({ level, check, message, fix }) => [
    row(level === "serious" ? "SERIOUS" : level, check, message),
    ...(fix ? [row("", "", `Fix: ${fix}`)] : []),
  ]);
  const count = (wanted: Finding["level"]) => findings.filter(({ level }) => level === wanted).length;
  return `${rows.join("\n")}\n\n${counted(count("serious"), "serious finding")}, ${counted(count("warning"), "warning")}.`;
}

export function addDoctor(program: Command, cli: CliContext) {
  addJsonCommand(
    program,
    "doctor",
    "Check the producer, Redis, the workers and waiting runs, and say what to mend",
    ["doctor   # exits 1 if a finding is serious", "doctor --json"],
  ).action(async (flags: JsonFlag) => {
    const findings = await examine(cli);
    if (findings.some(({ level }) => level === "serious")) cli.setExitStatus(1);
    await cli.output.show(flags, { findings }, report);
  });
}
