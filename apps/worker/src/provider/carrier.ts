import type { RawClient } from "./batch-api.js";
import type { CallInFlight } from "./call-in-flight.js";

export interface PromptBody {
  model: string;
  messages: unknown[];
}

export interface StreamBody extends PromptBody {
  max_tokens: number;
  stream: true;
}

export type ExtraHeaders = Record<string, string>;

/** A way to reach the provider: our own SDK client, or the user's. */
export interface Carrier {
  /** Sends the request and reports all that follows to `pending`. Never throws. */
  stream(body: StreamBody, pending: CallInFlight, headers?: ExtraHeaders): void;
  countTokens(
    body: PromptBody,
    signal: AbortSignal,
    headers?: ExtraHeaders,
  ): Promise<{ input_tokens: number } | undefined>;
  /** Absent if the provider has no batches. */
  batchClient?(): RawClient;
  close(): Promise<void>;
}
