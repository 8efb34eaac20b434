import { randomBytes } from "node:crypto";
import { createClient } from "runlease";
import { describe, expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { fleetsOnOneRedis } from "../support/fleets.js";

const startFleet = await fleetsOnOneRedis();
/** Text that no codec makes much shorter. */
const noise = (bytes: number) => randomBytes(bytes / 2).toString("hex");
const newKey = (id: string) => `${id}:${randomBytes(32).toString("base64")}`;

async function storedBytes({ redis, store }) {
  const keys = await redis.client.keys(`${store.prefix}:*`);
  const sizes = await Promise.all(keys.map((key) => redis.client.memory("USAGE", key, "SAMPLES", 0)));
  return sizes.reduce((sum, size) => sum + Number(size), 0);
}
const sharedKeys = ({ redis, store }) => redis.client.keys(`${store.prefix}:*:setup:*`);

describe.each([{}, { encryptionKeys: newKey("k1") }])("with the store options %#", (store) => {
  test("a long task, system prompt and schema are stored once, read whole, and go with their last run", async () => {
    const fleet = await startFleet({ store, script: "Done." });
    const { client, api } = fleet;
    const shared = {
      task: noise(20_000),
      system: noise(20_000),
      resultSchema: { type: "string", description: noise(2000) },
    };
    const { results } = await client.submitBulk(
      Array.from({ length: 60 }, (_, n) => ({ ...shared, inputs: { n } })),
    );
    const refs = results.map(({ runRef }: any) => runRef);
    expect(await storedBytes(fleet)).toBeLessThan(60 * 4000);

    // A client of its own has nothing cached.
    const reader = createClient(fleet.store);
    onCleanup(() => reader.close());
    expect(await reader.get(refs[0])).toMatchObject({ task: shared.task, request: shared });
    await fleet.worker();
    for (const runRef of refs) await client.wait(runRef);
    expect(api.requests.at(-1).task).toContain(shared.task);
    expect(JSON.stringify(api.requests.at(-1).body.system)).toContain(shared.system);

    const successor = await client.retry(refs[0], { fresh: true });
    for (const runRef of refs) await client.delete(runRef);
    expect(await client.wait(successor.runRef)).toMatchObject({ result: "Done.", task: shared.task });
    await client.delete(successor.runRef);
    expect(await sharedKeys(fleet)).toEqual([]);
  });
});

test("nothing is shared between spaces, and a run under an older key keeps its own", async () => {
  const [old, fresh] = [newKey("k1"), newKey("k2")];
  const fleet = await startFleet({ store: { encryptionKeys: old } });
  const task = noise(2000);
  const first = await fleet.client.submit({ task, space: "a" });
  await fleet.client.submit({ task, space: "b" });
  expect(await sharedKeys(fleet)).toHaveLength(2);

  const rotated = createClient({ ...fleet.store, encryptionKeys: `${fresh},${old}` });
  onCleanup(() => rotated.close());
  const second = await rotated.submit({ task, space: "a", inputs: { n: 2 } });
  expect((await rotated.get(first.runRef)).task).toBe(task);
  const withoutOld = createClient({ ...fleet.store, encryptionKeys: fresh });
  onCleanup(() => withoutOld.close());
  expect((await withoutOld.get(second.runRef)).task).toBe(task);
});
