import { LocalShare } from "@runlease/core/checking";
import { pause } from "@runlease/core/logging";
import pLimit from "p-limit";

const LARGE_BYTES = 2 * 1024 * 1024;
/** One is being fetched, and one is next. Any more would only wait in slots that small runs could use. */
const RUNS_IN_SLOTS = 2;
/** Parsing a run and building its request take about as long as fetching it, and nothing else runs meanwhile. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 1000;

export const isLarge = (bytes: number) => bytes > LARGE_BYTES;

/** Fetches large runs one at a time, and leaves the event loop to small runs in between. */
export class LargeRuns {
  readonly share = new LocalShare("loading", RUNS_IN_SLOTS);
  private readonly inTurn = pLimit(1);
  private restsUntilMs = 0;

  /** Undefined if it is not this run's turn. */
  async load<Run>(load: () => Promise<Run>, signal: AbortSignal): Promise<Run | undefined> {
    const release = this.share.take();
    if (!release) return undefined;
    return this.inTurn(async () => {
      await pause(Math.max(0, this.restsUntilMs - performance.now()), signal);
      const startMs = performance.now();
      const run = await load();
      this.restsUntilMs =
        performance.now() + Math.min((performance.now() - startMs) * REST_FACTOR, LONGEST_REST_MS);
      return run;
    }).finally(release);
  }
}
