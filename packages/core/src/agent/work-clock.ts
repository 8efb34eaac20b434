/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** A run's time on workers. It stands still while the run waits at the provider's gate. */
export class WorkClock {
  private sinceMs: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private hasRung = false;

  constructor(
    private countedMs: number,
    private readonly limitMs: number | undefined,
    private readonly onSpent: () => void,
  ) {}

  get workedMs() {
    return Math.round(this.countedMs + (this.sinceMs === undefined ? 0 : performance.now() - this.sinceMs));
  }

  get isSpent() {
    return this.hasRung || this.workedMs >= (this.limitMs ?? Infinity);
  }

  start() {
    this.sinceMs = performance.now();
    const leftMs = (this.limitMs ?? Infinity) - this.countedMs;
    if (leftMs > MAX_TIMER_MS) return;
    this.timer = setTimeout(
      () => {
        this.hasRung = true;
        this.onSpent();
      },
      Math.max(leftMs, 0),
    );
  }

  stop() {
    clearTimeout(this.timer);
    if (this.sinceMs !== undefined) this.countedMs += performance.now() - this.sinceMs;
    this.sinceMs = undefined;
  }
}
