import { textBlock } from "@runlease/contract";
import { startSimulatedApi } from "@runlease/simulator";
import { expect, onTestFinished, test } from "vitest";
import { createAnthropicModel } from "./anthropic.js";

test("a call that is aborted as its connection becomes ready is never sent", async () => {
  const api = await startSimulatedApi();
  const model = createAnthropicModel({ apiKey: api.apiKey, baseUrl: api.url });
  onTestFinished(async () => void (await Promise.all([model.close(), api.close()])));
  const messages = [{ role: "user" as const, content: [textBlock("Hello")] }];
  const prompt = { model: "claude-sonnet-5-6", system: "", tools: [], messages };

  const lease = new AbortController();
  const late = await model.call(prompt, {
    maxTokens: 100,
    signal: lease.signal,
    onSend: () => lease.abort(),
  });
  expect(late).toMatchObject({ fault: "aborted", mayBeBilled: false });
  await model.call(prompt, { maxTokens: 200, signal: new AbortController().signal });
  expect(api.requests.map(({ body }) => body.max_tokens)).toEqual([200]);
});
