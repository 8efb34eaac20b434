import type { StreamEvent } from "@runlease/contract";
import { isToolUse, shorten } from "@runlease/contract";
import type { Output } from "./output.js";
import { printable } from "./output.js";
import { callText, pendingText, waitingText } from "./run-text.js";

const UNCLAIMED_MS = 5000;
const CLEAR_LINE = "\r\x1b[K";

/** Tells stderr what a run waits for. A terminal also gets the tool calls, and the model's text as it comes. */
export class RunProgress {
  #liveText = "";
  #lastWait = "";
  #unclaimed: NodeJS.Timeout | undefined;

  constructor(private readonly output: Output) {}

  show(item: StreamEvent): void {
    const { stderr } = this.output;
    if (item.event === "delta") {
      if (!stderr.isTTY) return;
      // A character takes up to two columns, and a line that wraps could not be cleared.
      const line = [...printable((this.#liveText + item.data.text).replace(/\s+/g, " "))];
      const columns = (stderr.columns || 80) - 1;
      this.#liveText = line.slice(line.some((char) => char > "\u10ff") ? -columns >> 1 : -columns).join("");
      stderr.write(CLEAR_LINE + this.#liveText);
      return;
    }
    this.clear();
    if (item.event === "message" && stderr.isTTY) {
      for (const { name, input } of item.data.content.filter(isToolUse)) {
        this.output.note(`> ${shorten(callText({ name, arguments: input }), 200)}`);
      }
    }
    if (item.event !== "state") return;

    const run = item.data;
    const waitingFor = waitingText(run);
    const wait = waitingFor ? [`Waiting for ${waitingFor}.`, ...pendingText(run)].join("\n") : "";
    if (wait && wait !== this.#lastWait) this.output.note(wait);
    this.#lastWait = wait;
    if (run.state === "queued" && !wait) {
      const hint = 'No worker has taken the run yet. "runlease doctor" says why.';
      this.#unclaimed = setTimeout(() => this.output.note(hint), UNCLAIMED_MS);
    }
  }

  clear(): void {
    clearTimeout(this.#unclaimed);
    if (this.#liveText) this.output.stderr.write(CLEAR_LINE);
    this.#liveText = "";
  }
}
