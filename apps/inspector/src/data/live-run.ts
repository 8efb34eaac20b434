import type { EventSourceMessage } from "@runlease/client";
import { route } from "@runlease/client";
import type { JournalLine, RunRecord } from "@runlease/contract";
import { RunleaseError } from "@runlease/contract";
import { useEffect, useMemo, useState } from "preact/hooks";
import { json, stream, withFilters } from "./api.js";
import { POLL_MS, useIsVisible } from "./polling.js";

interface Seen {
  run?: RunRecord;
  entries: JournalLine[];
  /** Of the model call in flight. */
  liveText: string;
  error?: Error;
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The record and the journal are the truth. The stream adds live text, and says when to read them again. */
class RunWatch {
  seen: Seen = { entries: [], liveText: "" };
  private lastRead = Promise.resolve();
  private nextRead: Promise<void> | undefined;
  private lastEventId: string | undefined;

  constructor(
    private readonly url: string,
    private readonly onChange: (seen: Seen) => void,
  ) {}

  /** Reads go one at a time, and calls that come during one share the next. */
  readonly reload = () => {
    this.nextRead ??= this.lastRead.then(() => {
      this.nextRead = undefined;
      return this.read().catch((error) => this.show({ error }));
    });
    this.lastRead = this.nextRead;
    return this.nextRead;
  };

  async follow(signal: AbortSignal) {
    let isListening = false;
    while (!signal.aborted && !this.isOver) {
      await this.reload();
      if (this.isOver || signal.aborted) return;
      // A stream that breaks is opened again in the next round, whose read also reports any lasting error.
      if (!isListening) {
        isListening = true;
        const onEnd = () => (isListening = false);
        this.listen(signal).then(onEnd, onEnd);
      }
      await pause(POLL_MS);
    }
  }

  private get isOver() {
    const { run, error } = this.seen;
    return !!run?.outcome || (error instanceof RunleaseError && error.code === "NOT_FOUND");
  }

  private show(change: Partial<Seen>) {
    this.seen = { ...this.seen, ...change };
    this.onChange(this.seen);
  }

  private async read() {
    // The record comes first, so that a finished run's journal is whole.
    const run = await json<RunRecord>(this.url);
    const known = this.seen.entries;
    const { entries } = await json<Pick<Seen, "entries">>(
      withFilters(`${this.url}/journal`, { from: known.length }),
    );
    this.show({ run, entries: entries.length > 0 ? [...known, ...entries] : known, error: undefined });
  }

  private async listen(signal: AbortSignal) {
    const headers = this.lastEventId ? { "last-event-id": this.lastEventId } : undefined;
    let isFirst = true;
    for await (const events of stream(`${this.url}/stream`, { signal, headers })) {
      // A new stream sends the live text from its start.
      if (isFirst) this.show({ liveText: "" });
      isFirst = false;
      for (const event of events) await this.hear(event);
    }
  }

  private async hear({ event, id, data }: EventSourceMessage) {
    if (event === "delta") return this.show({ liveText: this.seen.liveText + JSON.parse(data).text });
    if (event === "reset") return this.show({ liveText: "" });
    this.lastEventId = id;
    const reading = this.reload();
    if (event !== "message" || !this.seen.liveText) return;
    // The text stays until the turn that it became can take its place.
    await reading;
    this.show({ liveText: "" });
  }
}

export function useLiveRun(runRef: string) {
  const [seen, setSeen] = useState<Seen>({ entries: [], liveText: "" });
  const watch = useMemo(() => new RunWatch(route`v1/runs/${runRef}`, setSeen), [runRef]);
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const controller = new AbortController();
    watch.follow(controller.signal);
    return () => controller.abort();
  }, [watch, isVisible]);
  return { ...seen, reload: watch.reload };
}
