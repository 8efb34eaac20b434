import type { ChatChunk, RunRecord, StreamEvent } from "@runlease/contract";
import { isTerminal, RunleaseError } from "@runlease/contract";
import type { Api, Call, Route } from "./api.js";
import type { Patience } from "./retries.js";
import { persist } from "./retries.js";
import { route } from "./urls.js";

// Each of these goes on across lost connections, for as long as its patience lasts.

export interface Following {
  api: Api;
  patience: Patience;
  signal?: AbortSignal;
}

/** Under the time after which proxies tend to close a silent connection. */
const POLL_MS = 25_000;

/** A proxy can end a stream cleanly that the producer broke off. */
const endedEarly = () =>
  new RunleaseError("UNAVAILABLE", "The stream ended before the run did.", { reason: "unreachable" });

async function* resuming<Item>(patience: Patience, open: () => AsyncGenerator<Item>): AsyncGenerator<Item> {
  for (;;) {
    try {
      return yield* open();
    } catch (error) {
      await patience.endure(error);
    }
  }
}

/** The terminal record, or the record as it stands after `waitMs`. */
export async function waitForRun({ api, patience, signal }: Following, runRef: string, waitMs = Infinity) {
  const endMs = Date.now() + waitMs;
  for (;;) {
    const run = await persist(patience, () => {
      const ms = Math.max(Math.min(endMs - Date.now(), POLL_MS), 0);
      const answerMs = api.answerMs && api.answerMs + ms;
      const how = { query: { wait: ms / 1000 }, has: "runRef", answerMs, signal };
      return api.call<RunRecord>(route`GET /v1/runs/${runRef}`, how);
    });
    if (isTerminal(run.state) || Date.now() >= endMs) return run;
    patience.progressed();
  }
}

/** Each event line once, as the producer wrote it. */
export function eventLines({ api, patience, signal }: Following, runRef: string, follow: boolean) {
  let given = 0;
  return resuming(patience, async function* () {
    let read = 0;
    for await (const line of api.lines(route`GET /v1/runs/${runRef}/events`, { query: { follow }, signal })) {
      if (++read <= given) continue;
      given++;
      patience.progressed();
      yield line;
      if (JSON.parse(line).kind === "Terminal") return;
    }
    if (follow) throw endedEarly();
  });
}

export function runStream({ api, patience, signal }: Following, runRef: string, lastEventId?: string) {
  let hasText = false;
  return resuming<StreamEvent>(patience, async function* () {
    // With an id the producer resets the text itself.
    if (hasText && !lastEventId) yield { event: "reset", data: {} };
    const how = { headers: { "last-event-id": lastEventId }, signal };
    let hasHeard = false;
    for await (const batch of api.events(route`GET /v1/runs/${runRef}/stream`, how)) {
      hasHeard = true;
      for (const { event, id, data } of batch) {
        const item = { event, ...(id && { id }), data: JSON.parse(data) } as StreamEvent;
        lastEventId = id || lastEventId;
        hasText = event === "delta";
        if (id) patience.progressed();
        yield item;
        if (item.event === "state" && isTerminal(item.data.state)) return;
      }
    }
    // A reader that has had the last event is answered 204.
    if (hasHeard) throw endedEarly();
  });
}

/** A chat's answer can only be had from its start, so after a lost connection it begins again with `start`. */
export function chatChunks({ api, patience, signal }: Following, to: Route, how: Call) {
  let hasBegun = false;
  let { body } = how;
  return resuming<ChatChunk>(patience, async function* () {
    let hasHeard = false;
    const batches = api.events(to, { ...how, body, signal });
    // Posting a message again would otherwise retry a run that has failed meanwhile.
    body &&= { ...body, isResend: true };
    for await (const batch of batches) {
      hasHeard = true;
      for (const { data } of batch) {
        if (data === "[DONE]") return;
        hasBegun = true;
        yield JSON.parse(data);
      }
    }
    if (hasHeard) throw endedEarly();
    if (hasBegun)
      throw new RunleaseError(
        "CONFLICT",
        "The answer ended while the connection was lost. Load the messages again.",
      );
  });
}
