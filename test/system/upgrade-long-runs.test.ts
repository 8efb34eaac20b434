import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { collect } from "../support/fleets.js";
import { reading, readTool } from "../support/long-runs.js";
import { buildRelease, isInHistory, RELEASES } from "../support/releases.js";

describe.runIf(isInHistory(RELEASES[0]))(`beside ${RELEASES[0]}, which knows no compaction`, () => {
  let oldDist: string;
  beforeAll(async () => {
    oldDist = await buildRelease(RELEASES[0]);
  }, 600_000);

  test("its client reads a run of its own that was compacted, and its worker goes on with that conversation", async () => {
    const fleet = await startFleet({
      script: reading(8, { talkTokens: 1000 }),
      tools: { read: readTool(10) },
    });
    const oldClient = (await import(join(oldDist, "index.js"))).createClient(fleet.store);
    onCleanup(() => oldClient.close());
    const worker = await fleet.worker({ config: { compaction: { atTokens: 4000 } } });
    const { runRef } = await oldClient.submit({ task: "Read", sessionId: "s" });

    expect(await oldClient.wait(runRef)).toMatchObject({ result: "Done.", modelTurns: 9, pool: "default@2" });
    expect((await fleet.client.get(runRef)).compactions).toBeGreaterThan(0);
    expect(await oldClient.messages(runRef)).toEqual(await fleet.client.messages(runRef));
    expect((await collect<any>(oldClient.events(runRef))).at(-1).event.exit_status).toBe(0);

    await worker.close();
    await fleet.spawnWorker({}, join(oldDist, "cli.js"));
    fleet.api.script("Yes.");
    const next = await oldClient.submit({ task: "Sure?", sessionId: "s" });
    expect(await oldClient.wait(next.runRef)).toMatchObject({ result: "Yes." });
    expect(fleet.api.requests.filter(({ status }) => status !== 200)).toEqual([]);
  });
});
