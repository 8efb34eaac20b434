import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { ROOT, runCli, spawnCli, spawnNode } from "../support/process.js";
import { CALLBACKS, WEBHOOK_SECRET } from "../support/receiver.js";

const EXAMPLE = join(ROOT, "examples/scheduled-report");

test("examples/scheduled-report reports by hand, by webhook and on schedule", async () => {
  const { store, api } = await startFleet();
  const producer = await startHttpApi({ ...store, ...CALLBACKS });
  const env = { RUNLEASE_URL: producer.url };
  const receiver = spawnNode([join(EXAMPLE, "receiver.mjs")], {
    ...env,
    RUNLEASE_WEBHOOK_SECRET: WEBHOOK_SECRET,
    PORT: "0",
  });
  const worker = spawnCli(
    ["worker", "--config", join(EXAMPLE, "runlease.config.ts"), "--metrics-port", "0"],
    {
      REDIS_URL: store.redis,
      RUNLEASE_CALLBACK_HOSTS: CALLBACKS.callbackHosts,
      RUNLEASE_WEBHOOK_SECRET: WEBHOOK_SECRET,
      ANTHROPIC_API_KEY: api.apiKey,
      ANTHROPIC_BASE_URL: api.url,
    },
  );
  const [, port] = await receiver.waitForOutput(/port (\d+)/);
  const file = readFileSync(join(EXAMPLE, "tasks.json"), "utf8").replace("7430", port!);
  const reported = (how: string) =>
    receiver.waitForOutput(new RegExp(`${how}, simulated\\) completed: .*headline`));

  const applied = await runCli(["tasks", "apply", "-"], env, { stdin: file });
  expect(applied.stdout).toMatch(
    /sales-report +1 +enabled +0 7 \* \* MON-FRI \(Europe\/Berlin\) +\S+T0[56]:00/,
  );
  await worker.waitForOutput(/worker started/);
  const manual = await runCli(
    ["tasks", "run", "sales-report", "--parameter", "region=south", "--wait", "--json"],
    env,
  );
  expect([manual.code, JSON.parse(manual.stdout)]).toMatchObject([
    0,
    { inputs: { region: "south" }, toolCalls: 1 },
  ]);
  await reported("@1 \\(manual");
  await producer.call("POST /v1/hooks/sales-report", { json: { parameters: { region: "north" } } });
  await reported("@1 \\(external_webhook");
  await producer.call("PUT /v1/tasks/sales-report", {
    body: file.replace("0 7 * * MON-FRI", "* * * * * *").trim().slice(1, -1),
  });
  await reported("@2 \\(schedule");
});

test("what `tasks` lists can be applied again, and a bad file saves nothing", async () => {
  const { store, client } = await startFleet();
  const env = { RUNLEASE_URL: (await startHttpApi(store)).url };
  const tasks = (args: string[], stdin?: string) =>
    runCli(["tasks", ...args, "--space", "acme"], env, { stdin });
  const follower = { id: "a/1", request: { task: "second\u001b[2J" }, schedule: { afterTask: "b" } };
  const first = { id: "b", request: { task: "first" } };

  const bad = await tasks(
    ["apply", "-"],
    JSON.stringify([first, { ...follower, schedule: { cron: "9am" } }]),
  );
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringMatching(/task "a\/1": schedule\.cron: "9am"/) });
  expect((await client.tasks.list({ space: "acme" })).tasks).toEqual([]);

  const saved = `\ufeff${JSON.stringify([follower, first], null, 2).replaceAll("\n", "\r\n")}`;
  expect((await tasks(["apply", "-"], saved)).code).toBe(0);
  const [listed, shown] = await Promise.all([tasks(["list", "--json"]), tasks(["get", "a/1"])]);
  expect(shown.stdout).toMatch(/Schedule +after b\n.*second\\u001b/s);
  const again = await tasks(["apply", "-", "--json"], listed.stdout);
  expect(JSON.parse(again.stdout).tasks.reverse()).toEqual(JSON.parse(listed.stdout).tasks);

  expect((await tasks(["delete", "a/1"])).code).toBe(0);
  expect((await client.tasks.list({ space: "acme" })).tasks).toMatchObject([{ id: "b", version: 1 }]);
});
