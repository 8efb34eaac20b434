import { StringDecoder } from "node:string_decoder";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { MAX_REPLY_CHARS } from "./accumulator.js";
import { cause, failureOf, streamCause } from "./faults.js";
import type { HeaderReader } from "./headers.js";
import type { PendingCall } from "./pending-call.js";
import type { BodyReader } from "./transport.js";

function deliver(pending: PendingCall, { event, data }: EventSourceMessage): void {
  if (event === undefined || event === "ping") return;
  if (event === "error") pending.fail(streamCause(errorBody(data)));
  else if (data) pending.onEvent(JSON.parse(data));
}

function errorBody(data: string) {
  try {
    return JSON.parse(data);
  } catch {
    return { error: { message: data } };
  }
}

/** Reads a successful response's bytes as server-sent events, straight into the call. */
export function readEventStream(pending: PendingCall, headers: HeaderReader): BodyReader {
  pending.onHeaders(headers);
  if (/html|json/.test(headers.get("content-type") ?? "")) {
    const message =
      "The provider's address answered with something other than an event stream. Check the base URL and any proxy.";
    pending.fail(cause("transient", "unexpected_response", message));
  }
  const decoder = new StringDecoder();
  const parser = createParser({
    maxBufferSize: MAX_REPLY_CHARS,
    onEvent: (message) => deliver(pending, message),
    onError: (error) => {
      if (error.type === "max-buffer-size-exceeded")
        pending.fail(cause("transient", "malformed_stream", error.message));
    },
  });
  return {
    write(chunk) {
      pending.onLife();
      parser.feed(decoder.write(chunk));
    },
    end: () => pending.onEnd(),
    fail: (error) => pending.onFailure(failureOf(error)),
  };
}
