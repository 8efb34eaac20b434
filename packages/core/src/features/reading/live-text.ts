import type { Entry, StreamEvent } from "@runlease/contract";
import type { CallText } from "../../engine/runs/run-watch.js";

export type TextEvent = Extract<StreamEvent, { event: "delta" | "reset" }>;

export const endsCall = ({ type }: Entry) => type === "turn" || type === "fault" || type === "lost";

/** The text of the model call in flight, and how much of it the reader has. It never holds more than that. */
export class LiveText {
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
  *unseen(entriesRead: number): Generator<TextEvent> {
    const { current } = this;
    if (!current || current.entries > entriesRead || current.entries <= this.endedAt) return;
    if (current.call !== this.shown.call) yield* this.drop();
    const text = current.text.slice(this.shown.length);
    this.shown = { call: current.call, length: current.text.length };
    if (text) yield { event: "delta", data: { text } };
  }

  *end(index: number, becameMessage: boolean): Generator<TextEvent> {
    yield* this.unseen(index);
    this.endedAt = index;
    if (becameMessage) this.shown.length = 0;
    yield* this.drop();
  }

  *drop(): Generator<TextEvent> {
    if (this.shown.length > 0) yield { event: "reset", data: {} };
    this.shown = { call: "", length: 0 };
  }
}
