import type { Model, Prompt } from "@runlease/core/agent/model.js";
import { MAX_TIMER_MS } from "@runlease/core/agent/work-clock.js";
import { invalid } from "@runlease/core/run/errors.js";
import { cause } from "./faults.js";
import { type OwnClientOptions, ownClient } from "./own-client.js";
import { ABORTED, PendingCall } from "./pending-call.js";
import { type AnthropicClient, userClient } from "./user-client.js";

export interface AnthropicModelOptions extends OwnClientOptions {
  /** The user's own SDK client. It brings its own credentials, address and proxy. */
  client?: AnthropicClient;
  /** The longest silence, before the headers or after. Pings end a silence. */
  idleTimeoutMs?: number;
  /** The longest call. */
  totalTimeoutMs?: number;
}

export interface AnthropicModel extends Model {
  /** Ends the calls in flight as transient faults, and closes every connection. */
  close(): Promise<void>;
}

const CACHE_CONTROL = { type: "ephemeral" };
const CLOSED = cause("transient", "closed", "The worker closed its provider connections.");

/** Fields that are undefined are not sent. */
function promptBody({ model, system, tools, messages, effort, outputSchema: schema }: Prompt) {
  return {
    model,
    system: /\S/.test(system) ? system : undefined,
    tools: tools.length > 0 ? tools : undefined,
    messages,
    output_config:
      effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
  };
}

export function createAnthropicModel(options: AnthropicModelOptions = {}): AnthropicModel {
  const { client, idleTimeoutMs = 90_000, totalTimeoutMs = 1_800_000 } = options;
  for (const [name, ms] of Object.entries({ idleTimeoutMs, totalTimeoutMs })) {
    if (!Number.isInteger(ms) || ms < 1 || ms > MAX_TIMER_MS) {
      throw invalid(`${name} must be a whole number from 1 to ${MAX_TIMER_MS}.`);
    }
  }
  const carrier = client ? userClient(client, idleTimeoutMs) : ownClient(options, idleTimeoutMs);
  const inFlight = new Set<PendingCall>();
  let closed: Promise<void> | undefined;

  return {
    call: (prompt, call) =>
      new Promise((resolve) => {
        const pending = new PendingCall(call, totalTimeoutMs, (outcome) => {
          inFlight.delete(pending);
          resolve(outcome);
        });
        if (call.signal.aborted || closed) return pending.fail(closed ? CLOSED : ABORTED);
        inFlight.add(pending);
        const body = { ...promptBody(prompt), max_tokens: call.maxTokens, cache_control: CACHE_CONTROL };
        carrier.stream({ ...body, stream: true }, pending);
      }),

    async countTokens(prompt, signal) {
      const count = await carrier.countTokens(promptBody(prompt), signal).catch(() => undefined);
      return Number.isInteger(count?.input_tokens) ? count?.input_tokens : undefined;
    },

    close() {
      for (const pending of inFlight) pending.fail(CLOSED);
      closed ??= carrier.close();
      return closed;
    },
  };
}
