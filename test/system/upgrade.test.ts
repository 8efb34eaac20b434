import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reply } from "runlease/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { buildDeclarations } from "../../scripts/declarations.mjs";
import { DIST } from "../../scripts/workspace.mjs";
import { flagsOf, metricsOf, settingsOf } from "../compat/surface.js";
import { onCleanup, tempDir } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { CLI, ROOT, runProcess, spawnProducer } from "../support/process.js";
import { buildRelease, isInHistory, RELEASES } from "../support/releases.js";
import { until } from "../support/until.js";

const ENCRYPTION_KEYS = `one:${Buffer.alloc(32, 1).toString("base64")}`;
const STORE = { shards: 2, encryptionKeys: ENCRYPTION_KEYS };
const RUNS_PER_PHASE = 60;

/** A run refunds once. Every fourth asks a person first, and every fifth belongs to a conversation. */
const requestOf = (task, serial) => ({
  task,
  space: ["north", "south", "east"][serial % 3],
  inputs: { serial },
  sessionId: serial % 5 === 0 ? `${task.split(" ")[0]}-${Math.floor(serial / 30)}` : undefined,
});

function script({ task, body }) {
  const last = body.messages.at(-1).content;
  if (Array.isArray(last) && last.some(({ type }) => type === "tool_result"))
    return reply.text(`Done: ${task}`);
  return reply.toolCall(Number(task.split(" ")[1]) % 4 === 0 ? "bigRefund" : "refund", { task });
}

/** Submits through a library client and a producer in turn, and approves whatever waits, until it is stopped. */
function startTraffic(name, client, producerUrl, accepted) {
  let isStopped = false;
  const overHttp = async (request) => {
    const init = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
    };
    const response = await fetch(`${producerUrl}/v1/runs`, init);
    expect(response.ok).toBe(true);
    return response.json();
  };
  const running = (async () => {
    while (!isStopped) {
      const serial = accepted.length;
      const run = { task: `${name} ${serial}`, runRef: "" };
      accepted.push(run);
      const submit = serial % 2 ? overHttp : (request) => client.submit(request);
      run.runRef = (await submit(requestOf(run.task, serial))).runRef;
      await approveAll(client);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  })();
  return () => {
    isStopped = true;
    return running;
  };
}

async function approveAll(client) {
  for (const { runRef, callId } of (await client.approvals()).approvals) {
    // The other release's client may have decided first.
    await client.decide(runRef, callId, { decision: "approve" }).catch((error) => {
      expect(["CONFLICT", "NOT_FOUND"]).toContain(error.code);
    });
  }
}

for (const commit of RELEASES.filter((each) => !isInHistory(each)))
  console.warn(`Leaving out the upgrade tests from ${commit}: it is not in this clone's history.`);

describe.for(RELEASES)("beside %s", (commit) => {
  const it = test.runIf(isInHistory(commit));
  let oldDist: string;
  beforeAll(async () => {
    if (isInHistory(commit)) oldDist = await buildRelease(commit);
  }, 600_000);

  it("a fleet under load rolls forward, back and forward again, with nothing lost or doubled", async () => {
    const tools = { refund: {}, bigRefund: { needsApproval: true } };
    const { api, redis, store, client, effects, spawnWorker } = await startFleet({
      store: STORE,
      tools,
      script,
    });
    const oldCli = join(oldDist, "cli.js");
    const oldClient = (await import(join(oldDist, "index.js"))).createClient(store);
    onCleanup(() => oldClient.close());
    const env = { REDIS_URL: redis.url, RUNLEASE_SHARDS: "2", RUNLEASE_ENCRYPTION_KEYS: ENCRYPTION_KEYS };
    const start = (cli) => spawnWorker({ concurrency: 8, leaseMs: 15_000 }, cli);
    const drain = async (worker) => {
      worker.kill("SIGTERM");
      expect(await worker.exited).toMatchObject({ code: 0 });
      expect(worker.stdout()).not.toMatch(/"level":[56]0/);
    };
    const olds = [];
    const news = [];
    const untilMoreRefunds = (count = effects.length) =>
      until(() => effects.length >= count + RUNS_PER_PHASE, { timeoutMs: 60_000 });
    const untilAllComplete = async (runs, reader) => {
      const left = new Set(runs);
      await until(
        async () => {
          await approveAll(reader);
          for (const run of left) if ((await reader.get(run.runRef)).outcome) left.delete(run);
          return left.size === 0;
        },
        { timeoutMs: 60_000 },
      );
    };

    const first = await start(oldCli);
    const oldProducer = await spawnProducer(oldCli, env);
    const stopOld = startTraffic("old", oldClient, oldProducer.url, olds);
    await untilMoreRefunds();

    // Forward: both releases' workers and submitters at once, and then only new workers.
    const second = await start(CLI);
    const newProducer = await spawnProducer(CLI, env);
    const stopNew = startTraffic("new", client, newProducer.url, news);
    await untilMoreRefunds();
    await drain(first);
    await untilMoreRefunds();

    // Back: what the new release submitted waits, and holds up nothing else.
    const third = await start(oldCli);
    await drain(second);
    const leftWaiting = news.length;
    await untilMoreRefunds();
    await Promise.all([stopOld(), stopNew()]);
    await drain(newProducer);
    await untilAllComplete(olds, oldClient);
    expect(news.length).toBeGreaterThan(leftWaiting);
    for (const { runRef } of news.slice(leftWaiting))
      expect(await client.get(runRef)).toMatchObject({ state: "queued", attempts: 0 });

    await start(CLI);
    await drain(third);
    await untilAllComplete(news, client);

    const all = [...olds, ...news];
    for (const { runRef, task } of all) {
      const record = await client.get(runRef);
      expect(record).toMatchObject({
        state: "completed",
        result: `Done: ${task}`,
        attempts: 1,
        modelTurns: 2,
      });
      const { lane, models, compactions, ...asReleased } = record;
      if (task.startsWith("old")) expect(await oldClient.wait(runRef)).toEqual(asReleased);
    }
    expect(effects.map(({ args }) => args.task).sort()).toEqual(all.map(({ task }) => task).sort());
    expect(api.requests).toHaveLength(2 * all.length);

    // The old release erases all that the new one stored with a run.
    const loners = all.filter(({ task }) => Number(task.split(" ")[1]) % 5 !== 0);
    for (const { runRef } of loners) await oldClient.delete(runRef);
    const keys = (await redis.client.keys("*")).join();
    expect(loners.filter(({ runRef }) => keys.includes(runRef))).toEqual([]);
  });

  it.for([flagsOf, metricsOf, settingsOf])("every name of %o is still there", async (namesOf) => {
    const released = await namesOf(oldDist);
    expect(released.length).toBeGreaterThan(20);
    // An argument may become optional.
    const kept = (await namesOf(DIST)).flatMap((name) => [name, name.replace(/\[(\w+)\]$/, "<$1>")]);
    expect(kept).toEqual(expect.arrayContaining(released));
  });

  it("every exported type and signature is kept", async () => {
    const folder = tempDir(join(ROOT, ".cache"));
    buildDeclarations(join(folder, "types"));
    const { exports } = JSON.parse(readFileSync(join(oldDist, "../package.json"), "utf8"));
    const names = readFileSync(join(oldDist, "../test/compat/snapshots/exports.txt"), "utf8");
    const imports = [
      ["runlease", ".", "index"],
      ["runlease/testing", "./testing", "testing"],
    ].flatMap(([specifier, key, entry]) => [
      `import type * as old_${entry} from "${join(oldDist, "..", exports[key].types.replace(".d.ts", ".js"))}";`,
      `import type * as new_${entry} from "./types/apps/library/src/${entry}.js";`,
      ...Array.from(
        names.matchAll(new RegExp(`^${specifier}: (type )?(\\w+)$`, "gm")),
        ([, isType, name]) => {
          const generic = ["ResultOf", "TypedRequest"].includes(name) ? "<undefined>" : "";
          const of = (age) => `${isType ? "" : "typeof "}${age}_${entry}.${name}${generic}`;
          return `export const ${entry}_${name}: Keeps<${of("old")}, ${of("new")}> = true;`;
        },
      ),
    ]);
    const lines = [
      `import type { Keeps } from "${join(ROOT, "test/compat/keeps.js")}";`,
      ...imports,
      "// @ts-expect-error",
      'export const lost: Keeps<old_index.RunPage, { runs: Omit<new_index.RunRecord, "state">[]; nextCursor?: string }> = true;',
      "// @ts-expect-error",
      "export const narrowed: Keeps<(id: string | number) => void, (id: string) => void> = true;",
      "// @ts-expect-error",
      "export const required: Keeps<(it: { a: 1 }) => void, (it: { a: 1; b: 2 }) => void> = true;",
    ];
    writeFileSync(join(folder, "kept.mts"), lines.join("\n"));
    const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
    const { stdout, code } = await runProcess(join(ROOT, "node_modules/.bin/tsc"), [
      ...flags,
      join(folder, "kept.mts"),
    ]);
    const broken = Array.from(
      stdout.matchAll(/\((\d+),\d+\): (.*)/g),
      ([, line, why]) => `${lines[line - 1]} ${why}`,
    );
    expect({ broken, code }).toEqual({ broken: [], code: 0 });
  });
});
