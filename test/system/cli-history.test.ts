import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { jsonLines, startCliFleet, tempFile } from "../support/cli.js";
import { startPostgres } from "../support/postgres.js";
import { until } from "../support/until.js";

test("fork --group says which results changed and what each side cost, and goes on after a decision", async () => {
  const { cli, client, run, worker, effects, api } = await startCliFleet({
    tools: { refund: {} },
    script({ body, task, toolResults }) {
      const isNew = JSON.stringify(body.system).includes("NEW");
      if (toolResults.length === 0)
        return reply.toolCall("refund", { cents: isNew && task === "asks" ? 9 : 5 });
      return reply.json({ verdict: isNew && task === "changes" ? "deny\x1b[2J" : "pay", n: 1 });
    },
  });
  await worker();
  const resultSchema = { type: "object" };
  const runs = await Promise.all(
    ["stays", "changes", "asks"].map((task) => run({ task, resultSchema, group: "g" })),
  );
  await client.submit({ task: "live", group: "g", pool: "nobody" });
  const command = ["fork", "--group", "g", "--system", "NEW", "--max-cost-usd", "5"];

  const { code, stdout, stderr } = await cli(...command);
  const lineOf = ({ runRef }) => stdout.split("\n").find((line) => line.includes(runRef));
  expect(runs.map(lineOf)).toEqual([
    expect.stringMatching(/^same +run_\w+ +\$0\.\d+ +run_\w+ +\$0\.\d+ +-$/),
    expect.stringMatching(/^changed .* verdict: "pay" → "deny\\u001b\[2J"$/),
    expect.stringMatching(/^waiting .* approval: refund \{"cents":9\}$/),
  ]);
  expect(stderr).toMatch(/Left out 1 run.*3 runs: 1 changed, 1 same, 1 waiting\. .* cost \$0.*simulated/s);
  expect([code, effects.length]).toEqual([1, 3]);

  const [{ runRef, callId }] = (await client.approvals()).approvals;
  await client.decide(runRef, callId, { decision: "deny" });
  const again = await cli(...command, "--json");
  const rows = jsonLines(again.stdout);
  expect(rows.map(({ verdict }) => verdict).sort()).toEqual(["changed", "same", "same"]);
  expect([again.code, effects.length, api.requests.length]).toEqual([0, 3, 12]);
  expect(await client.groups.get(rows[0].fork.group)).toMatchObject({
    maxCostUsd: 5,
    counts: { completed: 3 },
  });

  expect((await cli("fork", "--group", "g", "--at-turn", "9")).stdout).toMatch(
    /^not forked .* atTurn: must be/m,
  );
  expect((await cli("fork", runs[1].runRef, "--system", "NEW", "--wait")).stdout).toMatch(/^changed /m);
  const [, forkRef] = (await cli("fork", runs[0].runRef, "--at-turn", "2")).stdout.match(/forked as (\w+)/);
  expect((await cli("get", forkRef)).stdout).toMatch(RegExp(`Fork of +${runs[0].runRef}, at turn 2`));
  for (const bad of [
    [],
    [forkRef, "--group", "g"],
    [forkRef, "--tool-mode", "live"],
    [forkRef, "--space", "s"],
  ])
    expect((await cli("fork", ...bad)).code).toBe(2);
});

test("a run is tagged, found, accounted for and erased", async () => {
  const store = { archiveUrl: (await startPostgres()).url };
  const { cli, worker } = await startCliFleet({ store, script: "Done" });
  await worker();
  await cli("run", "Mine", "--tag", "order:12:34", "--user-id", "ann", "--session-id", "talk");
  await cli("submit", tempFile("rows.csv", "a\n1\n"), "--task", "Row", "--tag", "order:9", "--wait");
  const found = (await cli("list", "--tag", "order:12:34", "--user-id", "ann", "--since", "2020-01-01"))
    .stdout;
  expect(found).toMatch(/^RUN .*\nrun_.*Mine\n$/);
  expect((await cli("get", found.match(/run_\w+/)[0])).stdout).toMatch(/User +ann\nTags +order:12:34/);
  expect((await cli("run", "t", "--tag", "order")).stderr).toContain("name:value");
  expect((await cli("sessions", "list")).stdout).toMatch(/^talk .* 1 +0 +- +ann +Mine$/m);
  const set = await cli("spaces", "set", "default", "--archive-retention-ms", "9000000");
  expect(set.stdout).toMatch(/Archive kept +9000000 ms/);
  await until(async () =>
    /^TAG:order +USERID +INPUT .* COST\n12:34 +ann .*\n9 +- .*\ntotal/.test(
      (await cli("usage", "--group-by", "tag:order,userId")).stdout,
    ),
  );
  expect((await cli("doctor")).stdout).toMatch(/archive.*It answers/);
  expect((await cli("users", "delete", "ann")).stdout).toMatch(
    /Runs +1 \(1 in the archive\)\nConversations +1/,
  );
  expect((await cli("users", "delete", "ann")).stdout).toContain("holds nothing of this user");
});
