import type { StreamEvent } from "@runlease/contract";
import { invalid, isTerminal, STATES } from "@runlease/contract";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import { emptyState } from "../../journal/agent-state.js";
import { apply } from "../../journal/state.js";
import type { Exchange } from "../../journal/transcript.js";
import { exchangeMessages, plainMessage } from "../../journal/transcript.js";
import type { Store } from "../../redis/store.js";
import { followRun } from "./following.js";
import { endsCall, LiveText } from "./live-text.js";

/** Differs whenever a watcher should be told of the state. */
const stateMark = ({ fields }: RunWithJournal) =>
  `${fields.since}${STATES.indexOf(fields.state)}${fields.cancelAt ? 1 : 0}`;

export function parseEventId(id: string | undefined) {
  const [, messages, mark = "0"] = /^(\d{1,9})-(\d{1,20})$/.exec(id || "0-0") ?? [];
  if (!messages)
    throw invalid("Last-Event-ID: it is not an id that this stream gave. Leave it out to start over.");
  return { messages: Number(messages), mark };
}

/** An id is the number of messages sent and the mark of the last state sent. */
export async function* runStream(
  store: Store,
  runRef: string,
  { lastEventId, signal }: { lastEventId?: string; signal?: AbortSignal } = {},
): AsyncGenerator<StreamEvent> {
  const sent = parseEventId(lastEventId);
  const text = new LiveText(!!lastEventId);
  let exchange: Exchange | undefined;
  let state = emptyState;
  let entriesRead = 0;

  function* newMessages(from: Exchange, isClosed: boolean): Generator<StreamEvent> {
    if (!state.model || (!isClosed && state.messages.length < sent.messages)) return;
    for (const message of exchangeMessages(from, isClosed, state).slice(sent.messages)) {
      yield { event: "message", id: `${++sent.messages}-${sent.mark}`, data: plainMessage(message) };
    }
  }

  function* newState(run: RunWithJournal): Generator<StreamEvent> {
    if (stateMark(run) === sent.mark) return;
    sent.mark = stateMark(run);
    yield { event: "state", id: `${sent.messages}-${sent.mark}`, data: run.record };
  }

  for await (const run of followRun(store, runRef, { signal, onText: text.hear, wantsPrompt: true })) {
    if (run) {
      exchange ??= { id: runRef, request: run.body.request, attachments: run.files, entries: [] };
      for (const entry of run.journal) {
        const before = state.messages.length;
        state = apply(state, entry);
        // The messages that a resuming reader already has end no text of its own.
        const isNews = before + 1 >= sent.messages;
        if (isNews && endsCall(entry)) {
          yield* text.end(entriesRead, state.messages.length > before);
        }
        entriesRead++;
        yield* newMessages(exchange, false);
      }
      if (isTerminal(run.fields.state)) {
        if (stateMark(run) === sent.mark) return;
        yield* text.drop();
        yield* newMessages(exchange, true);
        return yield* newState(run);
      }
      yield* newState(run);
    }
    yield* text.unseen(entriesRead);
  }
}
