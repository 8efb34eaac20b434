import Anthropic from "@anthropic-ai/sdk";
import { fault } from "runlease/testing";
import { expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";

const startFleet = await fleetsOnOneRedis();
const providerOptions = {
  betas: ["one-2026-01-01"],
  service_tier: "standard_only",
  metadata: { user_id: "a" },
};

test.each(["its own client", "the config's client"])(
  "options reach the provider through %s, an agent's over the config's",
  async (which) => {
    const agents = [
      { name: "a", task: "Go", providerOptions: { betas: ["two-2026-01-01"], metadata: { user_id: "b" } } },
    ];
    const { api, run, worker } = await startFleet({ config: { providerOptions, agents } });
    const client =
      which === "its own client" ? undefined : new Anthropic({ apiKey: api.apiKey, baseURL: api.url });
    await worker({ config: { client } });
    await run({ task: "Go" });
    await run({ agent: "a" });
    expect(
      api.requests.map(({ status, headers, body }) => [
        status,
        headers["anthropic-beta"],
        body.service_tier,
        body.metadata,
      ]),
    ).toEqual([
      [200, "one-2026-01-01", "standard_only", { user_id: "a" }],
      [200, "one-2026-01-01,two-2026-01-01", "standard_only", { user_id: "b" }],
    ]);
  },
);

test("a field that the provider refuses fails only the run, also for an account that needs inference_geo", async () => {
  const script = ({ body }) =>
    body.inference_geo ? "Fine." : fault.http(400, { message: "inference_geo is required" });
  const agents = [{ name: "a", task: "Go", providerOptions: { temperature: 0 } }];
  const { run, worker } = await startFleet({
    script,
    config: { providerOptions: { inference_geo: "us" }, agents },
  });
  await worker();
  expect(await run({ agent: "a" })).toMatchObject({
    errorCode: "INVALID_INPUT",
    error: expect.stringContaining("temperature"),
  });
  expect((await run({ task: "Go" })).state).toBe("completed");
});

test.each(["providerOptions", "serverTools", "fallbackModels", "compaction"])(
  "a request cannot set %s",
  async (name) => {
    const { client } = await startFleet();
    await expect(client.submit({ task: "Go", [name]: {} })).rejects.toThrow(name);
  },
);
