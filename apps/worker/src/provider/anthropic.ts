import { invalid } from "@runlease/contract";
import type { BatchRequest, Model, ModelCall, ModelOutcome, Prompt } from "@runlease/core/agent";
import { MAX_TIMER_MS } from "@runlease/core/agent";
import { BatchApi } from "./batch-api.js";
import { ABORTED, CallInFlight } from "./call-in-flight.js";
import { cause, failureOf } from "./faults.js";
import type { OwnClientOptions } from "./own-client.js";
import { ownClient } from "./own-client.js";
import type { MarkStyle } from "./request-body.js";
import { batchRequest, callBody, headersOf, promptBody } from "./request-body.js";
import type { AnthropicClient } from "./user-client.js";
import { isRegional, userClient } from "./user-client.js";

export interface AnthropicModelOptions extends OwnClientOptions {
  /** The user's own SDK client. It brings its own credentials, address and proxy. */
  client?: AnthropicClient;
  /** The longest silence, before the headers or after. Pings end a silence. */
  idleTimeoutMs?: number;
  /** The longest call. */
  totalTimeoutMs?: number;
  /** The endpoint has refused one style of cache marks, so this one is used from now on. */
  onMarkStyle?(style: MarkStyle): void;
  onCountFailed?(type: string): void;
}

export interface AnthropicModel extends Model {
  /** Absent if the provider has no batches. */
  batches?: BatchApi;
  batchRequest(prompt: Prompt): BatchRequest;
  /** Ends the calls in flight as transient faults, and closes every connection. */
  close(): Promise<void>;
}

const CLOSED = cause("transient", "closed", "The worker closed its provider connections.");

const refusesMarks = (outcome: ModelOutcome) =>
  outcome.kind === "fault" &&
  outcome.fault === "rejected" &&
  !outcome.mayBeBilled &&
  /cache_control|prompt caching/i.test(outcome.message);

export function createAnthropicModel(options: AnthropicModelOptions = {}): AnthropicModel {
  const { client, idleTimeoutMs = 90_000, totalTimeoutMs = 1_800_000 } = options;
  for (const [name, ms] of Object.entries({ idleTimeoutMs, totalTimeoutMs })) {
    if (!Number.isInteger(ms) || ms < 1 || ms > MAX_TIMER_MS) {
      throw invalid(`${name} must be a whole number from 1 to ${MAX_TIMER_MS}.`);
    }
  }
  const carrier = client ? userClient(client, idleTimeoutMs) : ownClient(options, idleTimeoutMs);
  const inFlight = new Set<CallInFlight>();
  let closed: Promise<void> | undefined;
  const secret = [options.apiKey, options.authToken].find((each) => each && each.length >= 8);
  // A gateway may quote the key that it refuses.
  const withoutKey = (message: string) => (secret ? message.replaceAll(secret, "[hidden]") : message);
  let markStyle: MarkStyle = client ? "blocks" : "top-level";

  const send = (prompt: Prompt, call: ModelCall, style: MarkStyle) =>
    new Promise<ModelOutcome>((resolve) => {
      const pending = new CallInFlight(call, totalTimeoutMs, (outcome) => {
        inFlight.delete(pending);
        if (outcome.kind === "fault") outcome.message = withoutKey(outcome.message);
        resolve(outcome);
      });
      if (call.signal.aborted || closed) return pending.fail(closed ? CLOSED : ABORTED);
      inFlight.add(pending);
      pending.isRegional = isRegional(prompt.model, client);
      carrier.stream(callBody(prompt, style, call.maxTokens), pending, headersOf(prompt));
    });

  return {
    batches: carrier.batchClient && new BatchApi(carrier.batchClient, idleTimeoutMs, withoutKey),
    batchRequest: (prompt) => batchRequest(prompt, markStyle === "none" ? "none" : "blocks"),

    async call(prompt, call) {
      let style = markStyle;
      let outcome = await send(prompt, call, style);
      // A gateway may stand before an endpoint that takes fewer marks. Asking again costs nothing.
      while (style !== "none" && refusesMarks(outcome)) {
        style = style === "top-level" ? "blocks" : "none";
        outcome = await send(prompt, call, style);
        if (outcome.kind === "reply" && markStyle !== style) {
          markStyle = style;
          options.onMarkStyle?.(style);
        }
      }
      return outcome;
    },

    async countTokens(prompt, signal) {
      // The provider counts no prompt that has its own tools.
      if (prompt.serverTools) return undefined;
      const count = await carrier
        .countTokens(promptBody(prompt, "none"), signal, headersOf(prompt))
        .catch((error) => {
          if (!signal.aborted) options.onCountFailed?.(failureOf(error).cause.type);
        });
      return Number.isInteger(count?.input_tokens) ? count?.input_tokens : undefined;
    },

    close() {
      for (const pending of inFlight) pending.fail(CLOSED);
      closed ??= carrier.close();
      return closed;
    },
  };
}
