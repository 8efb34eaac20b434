import type { ProviderEvent } from "./accumulator.js";
import type { RawClient } from "./batch-api.js";
import type { CallInFlight } from "./call-in-flight.js";
import type { Carrier, ExtraHeaders, PromptBody, StreamBody } from "./carrier.js";
import { failureOf } from "./faults.js";
import type { HeaderReader } from "./headers.js";

interface RequestOptions {
  signal?: AbortSignal | null;
  headers?: unknown;
  maxRetries?: number;
  timeout?: number;
  streamIdleTimeout?: number | null;
}

/** What is used of an SDK client: `Anthropic`, `AnthropicBedrock`, `AnthropicVertex` and the like. */
export interface AnthropicClient {
  messages: {
    create(
      body: StreamBody,
      options?: RequestOptions,
    ): { withResponse(): Promise<{ data: AsyncIterable<unknown>; response: { headers: HeaderReader } }> };
    countTokens?(body: PromptBody, options?: RequestOptions): PromiseLike<{ input_tokens: number }>;
  };
}

/** Bedrock sends no pings, and nothing at all while the model thinks. */
const SILENT_THINKING_MS = 600_000;

/** Bedrock's model ids say where they run, and Vertex's client does. */
export function isRegional(model: string, client: AnthropicClient | undefined): boolean {
  if (client && "projectId" in client && "region" in client) return client.region !== "global";
  return /(^|\/)(?!global\.)[a-z-]+\.anthropic\./.test(model);
}

/** Reads the client's own event iterator, since what is on its wire may not be server-sent events. */
export function userClient(client: AnthropicClient, idleTimeoutMs: number): Carrier {
  // The iterator hides pings, so only the client itself can tell a quiet stream from a dead one.
  const limits = { maxRetries: 0, timeout: idleTimeoutMs, streamIdleTimeout: idleTimeoutMs };
  const sendsPings = !("awsRegion" in client);
  const silenceMs = Math.max(idleTimeoutMs, SILENT_THINKING_MS);

  async function stream(body: StreamBody, pending: CallInFlight, headers?: ExtraHeaders): Promise<void> {
    const controller = new AbortController();
    pending.hangUp = () => controller.abort();
    pending.wasSent = true;
    const options = {
      ...limits,
      headers,
      ...(!sendsPings && { streamIdleTimeout: silenceMs }),
      signal: controller.signal,
    };
    const { data, response } = await client.messages.create(body, options).withResponse();
    pending.onHeaders(response.headers);
    for await (const event of data) {
      pending.onEvent(event as ProviderEvent);
      if (pending.isSettled) return;
      if (!sendsPings) pending.watchIdle(pending.isInText ? idleTimeoutMs : silenceMs);
    }
    pending.onEnd();
  }

  return {
    stream: (body, pending, headers) =>
      void stream(body, pending, headers).catch((error) => pending.onFailure(failureOf(error))),
    countTokens: async (body, signal, headers) =>
      client.messages.countTokens?.(body, { ...limits, signal, headers }),
    // Bedrock's and Vertex's clients have none.
    batchClient: Object(client.messages).batches ? () => client as unknown as RawClient : undefined,
    // The client is the user's, and so are its connections.
    close: async () => {},
  };
}
