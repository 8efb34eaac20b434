// A worker as people write one by hand: a BullMQ job around the SDK, which retries a 429 twice by itself.
import Anthropic from "@anthropic-ai/sdk";
import { Worker } from "bullmq";
import { serve, settings } from "./serve.js";

const { provider, redis, concurrency, model } = settings;
const sdk = new Anthropic({ apiKey: provider.apiKey, baseURL: provider.baseUrl });
const worker = new Worker(
  "agents",
  async ({ data }) => {
    const messages = [{ role: "user" as const, content: data.task }];
    await sdk.messages.stream({ model, max_tokens: 16_000, messages }).finalMessage();
  },
  { connection: { url: redis }, concurrency },
);
await worker.waitUntilReady();
await serve({});
