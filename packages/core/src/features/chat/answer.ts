import type { ChatChunk, Entry, RunOutcome } from "@runlease/contract";
import type { TextEvent } from "../reading/live-text.js";
import { endsCall, LiveText } from "../reading/live-text.js";
import type { ChatEvent } from "./projection.js";
import { answerId, ChatProjection, entersConversation, textOf } from "./projection.js";

const FINISH: ChatChunk = { type: "finish", finishReason: "stop" };

const LAST_CHUNKS: Record<RunOutcome, ChatChunk> = {
  completed: FINISH,
  cancelled: { type: "abort" },
  failed: { type: "error", errorText: "The answer could not be finished. Please try again." },
  refused: { type: "error", errorText: "This message could not be answered." },
};

/** Makes the chunks of the answer to one message, from its run's journal and live text. */
export class Answer {
  readonly projection = new ChatProjection();
  readonly liveText = new LiveText(false);
  /** A run has an answer before each of the end user's replies to its questions, and one after. */
  private place: "before" | "within" | "after";
  private entriesRead = 0;
  private texts = 0;
  /** What the open text part has so far. */
  private sent: string | undefined;
  private isWaiting = false;

  constructor(
    private readonly messageId: string,
    isOpening: boolean,
  ) {
    this.place = isOpening ? "within" : "before";
  }

  get hasBegun() {
    return this.place !== "before";
  }

  get isOver() {
    return this.place === "after";
  }

  start(): ChatChunk {
    return { type: "start", messageId: answerId(this.messageId) };
  }

  *read(entries: Entry[]): Generator<ChatChunk> {
    for (const entry of entries) {
      if (endsCall(entry)) {
        const isKept = entersConversation(entry);
        yield* this.live(this.liveText.end(this.entriesRead, isKept));
        // A reply can be mended before it is journalled.
        if (isKept && !textOf(entry.content).startsWith(this.sent ?? "")) yield* this.reset();
      }
      this.entriesRead++;
      yield* this.show(this.projection.add(entry));
    }
  }

  readLiveText(): Generator<ChatChunk> {
    return this.live(this.liveText.unseen(this.entriesRead));
  }

  *waitFor(forDecision: boolean): Generator<ChatChunk> {
    if (forDecision === this.isWaiting || this.place !== "within") return;
    this.isWaiting = forDecision;
    yield { type: "data-waiting", data: { forDecision }, transient: true };
  }

  /** At a question, or at the run's end. */
  *end(outcome: RunOutcome = "completed"): Generator<ChatChunk> {
    if (this.isOver) return;
    // The calls of an earlier answer are not in this message, and only the end is told.
    const events = outcome === "completed" ? [] : this.projection.end(outcome).slice(this.hasBegun ? 0 : -1);
    this.place = "within";
    yield* this.reset();
    yield* this.waitFor(false);
    yield* this.show(events);
    this.place = "after";
    yield LAST_CHUNKS[outcome];
  }

  *show(events: ChatEvent[]): Generator<ChatChunk> {
    for (const event of events) {
      if (event.type === "message") {
        if (this.place === "within") yield* this.end();
        else if (this.place === "before" && event.id === this.messageId) this.place = "within";
      } else if (this.place !== "within") continue;
      else if (event.type === "text") {
        yield* this.write(event.text.slice(this.sent?.length ?? 0));
        yield* this.endText();
      } else
        yield event.type === "retraction" ? { type: "data-reset", data: { textId: this.textId } } : event;
    }
  }

  private *live(events: Iterable<TextEvent>): Generator<ChatChunk> {
    for (const each of events) {
      if (this.place === "within") yield* each.event === "delta" ? this.write(each.data.text) : this.reset();
    }
  }

  private get textId() {
    return `text-${this.texts}`;
  }

  private *write(delta: string): Generator<ChatChunk> {
    if (!delta) return;
    if (this.sent === undefined) {
      this.texts++;
      yield { type: "text-start", id: this.textId };
    }
    this.sent = (this.sent ?? "") + delta;
    yield { type: "text-delta", id: this.textId, delta };
  }

  private *endText(): Generator<ChatChunk> {
    if (this.sent !== undefined) yield { type: "text-end", id: this.textId };
    this.sent = undefined;
  }

  /** The AI SDK cannot take text back, so the page is told to hide it. */
  private *reset(): Generator<ChatChunk> {
    if (this.sent === undefined) return;
    yield* this.endText();
    yield { type: "data-reset", data: { textId: this.textId } };
  }
}
