import type { StreamEvent } from "@runlease/contract";
import { invalid, isTerminal, STATES } from "@runlease/contract";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import type { CallText } from "../../engine/runs/run-watch.js";
import { emptyState } from "../../journal/agent-state.js";
import { apply } from "../../journal/state.js";
import type { Exchange } from "../../journal/transcript.js";
import { exchangeMessages, plainMessage } from "../../journal/transcript.js";
import type { Store } from "../../redis/store.js";
import { followRun } from "./following.js";

/** The text of the model call in flight, and how much of it the reader has. It never holds more than that. */
class LiveText {
  private current: CallText | undefined;
  private shown = { call: "", length: 0 };
  /** Calls that began at or before this journal index are over. */
  private endedAt = -1;

  /** A reader that resumes may still hold text from before. */
  constructor(isResumed: boolean) {
    if (isResumed) this.shown.length = 1;
  }

  readonly hear = (text: CallText) => {
    this.current = text;
  };

  /** Text waits until the reader has had every entry that came before it. */
  *unseen(entriesRead: number): Generator<StreamEvent> {
    const { current } = this;
    if (!current || current.entries > entriesRead || current.entries <= this.endedAt) return;
    if (current.call !== this.shown.call) yield* this.drop();
    const text = current.text.slice(this.shown.length);
    this.shown = { call: current.call, length: current.text.length };
    if (text) yield { event: "delta", data: { text } };
  }

  *end(index: number, becameMessage: boolean): Generator<StreamEvent> {
    yield* this.unseen(index);
    this.endedAt = index;
    if (becameMessage) this.shown.length = 0;
    yield* this.drop();
  }

  *drop(): Generator<StreamEvent> {
    if (this.shown.length > 0) yield { event: "reset", data: {} };
    this.shown = { call: "", length: 0 };
  }
}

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

  for await (const run of followRun(store, runRef, { signal, onText: text.hear })) {
    if (run) {
      exchange ??= { id: runRef, request: run.body.request, attachments: run.files, entries: [] };
      for (const entry of run.journal) {
        const before = state.messages.length;
        state = apply(state, entry);
        // The messages that a resuming reader already has end no text of its own.
        const isNews = before + 1 >= sent.messages;
        if (isNews && (entry.type === "turn" || entry.type === "fault" || entry.type === "lost")) {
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
