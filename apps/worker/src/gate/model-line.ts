import { PRIORITIES } from "@runlease/contract";
import type { GatePass, GateRequest, TurnedAway } from "@runlease/core/agent";
import type { GateAnswer, GateQuestion, Refusal } from "@runlease/core/features";
import { Meter } from "./meter.js";

const MAX_ASKS = 64;
/** A place in the fleet's line lapses unless it is renewed, which is how a dead worker leaves it. */
const RENEW_MS = 500;
const SHORTEST_WAIT_MS = 5;
const REPORT_PACED_MS = 50;
/** This also bounds how late a busy worker hears of a pause when the push is lost. */
const REPORT_FREE_MS = 1000;
const ALONE_MS = 1000;
/** A longer pause is not waited out in a slot. */
const LONGEST_PAUSE_IN_SLOT_MS = 1000;

interface Waiter {
  request: GateRequest;
  rank: number;
  sinceMs: number;
  /** Up to when its wait has been reported. Absent until it is first turned away. */
  countedMs?: number;
  resolve(pass: GatePass | TurnedAway | undefined): void;
}

export interface ModelLineOptions {
  /** Resolves to undefined if Redis cannot be asked. */
  ask(question: Omit<GateQuestion, "model" | "runner">): Promise<GateAnswer | undefined>;
  isClosed(): boolean;
  /** More calls are being held back. */
  onHolding(): void;
  onWaited(seconds: number): void;
}

/** One worker's calls to one model. While no limit is near they pass at once; otherwise they line up for Redis. */
export class ModelLine {
  private readonly meter = new Meter(() => this.onNews());
  private readonly waiters: Waiter[] = [];
  /** True at first, since the fleet may have paused before this worker came. */
  private mustAsk = true;
  private wakes = 0;
  /** Kept here too, for when Redis cannot be asked. */
  private pausedUntilMs = 0;
  private untold: Refusal | undefined;
  private isAsking = false;
  /** The last answer made calls wait, and not merely because the model is new. */
  private isHolding = false;
  private dueMs = Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: ModelLineOptions) {}

  get isIdle() {
    return this.waiters.length === 0;
  }

  /** How many slots the quota keeps waiting. */
  get held() {
    return this.isHolding ? this.waiters.length : 0;
  }

  /** The last in line has the lowest priority, and has waited least. */
  turnAwayLast(forMs = 0) {
    const last = this.waiters.at(-1);
    if (last) this.release(last, { forMs });
  }

  enter(request: GateRequest, signal: AbortSignal): GatePass | Promise<GatePass | TurnedAway | undefined> {
    if (this.isIdle) this.isHolding = false;
    const cost = this.meter.costOf(request);
    if (!this.mustAsk && this.isIdle && this.meter.hasRoomFor([cost])) return this.meter.open(request, cost);

    return new Promise((resolve) => {
      const giveUp = () => this.release(waiter, undefined);
      const waiter: Waiter = {
        request,
        rank: PRIORITIES.indexOf(request.priority),
        sinceMs: performance.now(),
        resolve(pass) {
          signal.removeEventListener("abort", giveUp);
          resolve(pass);
        },
      };
      signal.addEventListener("abort", giveUp);
      const place = this.waiters.findLastIndex(({ rank }) => rank <= waiter.rank) + 1;
      this.waiters.splice(place, 0, waiter);
      if (place === 0) this.askWithin(0);
      if (this.isHolding) this.options.onHolding();
    });
  }

  /** The stored state may have changed. */
  wake() {
    this.mustAsk = true;
    this.wakes++;
    if (!this.isIdle) this.askWithin(0);
  }

  private onNews() {
    const { refusal } = this.meter;
    if (!refusal) return this.askWithin(this.mustAsk ? REPORT_PACED_MS : REPORT_FREE_MS);
    this.wake();
    this.askWithin(0);
  }

  /** There is one exchange at a time, and it serves all the calls in line. */
  private askWithin(ms: number) {
    const dueMs = performance.now() + ms;
    if (dueMs >= this.dueMs) return;
    this.dueMs = dueMs;
    if (!this.isAsking) this.schedule();
  }

  private schedule() {
    clearTimeout(this.timer);
    if (this.dueMs === Infinity || this.options.isClosed()) return;
    const delayMs = this.dueMs - performance.now();
    if (delayMs <= 0) void this.exchange();
    else this.timer = setTimeout(() => this.exchange(), delayMs).unref();
  }

  private async exchange() {
    const { meter, wakes } = this;
    const nowMs = performance.now();
    this.isAsking = true;
    this.dueMs = Infinity;
    const asking = this.waiters
      .slice(0, MAX_ASKS)
      .map((waiter) => ({ waiter, cost: meter.costOf(waiter.request) }));
    const report = meter.takeReport();
    const refusal = this.refusalToTell(report.refusal, nowMs);
    const answer = await this.options.ask({
      ...report,
      refusal,
      asks: asking.map(({ waiter, cost }) => ({ rank: waiter.rank, waitedMs: nowMs - waiter.sinceMs, cost })),
      waiting: this.waiters.length,
      isNear: !this.isIdle && !meter.hasRoomFor(asking.map(({ cost }) => cost)),
    });

    if (answer) {
      meter.hear(answer);
      this.untold = undefined;
      this.mustAsk = answer.isPaced || wakes !== this.wakes;
      if (answer.pauseMs > 0) this.pausedUntilMs = performance.now() + answer.pauseMs;
      // Passes are void if a refusal overtook them.
      for (const { waiter, cost } of asking.slice(0, meter.refusal ? 0 : answer.granted)) {
        if (this.waiters.includes(waiter))
          this.release(waiter, meter.open(waiter.request, cost, answer.marks));
      }
      const waitMs = answer.waitMs && Math.min(Math.max(answer.waitMs, SHORTEST_WAIT_MS), RENEW_MS);
      if (waitMs > 0) this.countWaits(this.waiters);
      if (waitMs > 0 && !answer.isEasingIn) this.turnAwayImpatient(answer);
      while (answer.pauseMs > LONGEST_PAUSE_IN_SLOT_MS && !this.isIdle) this.turnAwayLast(answer.pauseMs);
      this.isHolding = waitMs > 0 && !answer.isEasingIn;
      if (this.isHolding) this.options.onHolding();
      if (!this.isIdle) this.askWithin(waitMs);
    } else this.goAlone(refusal, nowMs);
    this.isAsking = false;
    this.schedule();
  }

  /** Calls that have another model to go to. */
  private turnAwayImpatient({ pauseMs, isOverloaded }: GateAnswer) {
    for (const waiter of [...this.waiters]) {
      const { patienceMs } = waiter.request;
      if (patienceMs === undefined) continue;
      if (isOverloaded || performance.now() - waiter.sinceMs + pauseMs >= patienceMs)
        this.release(waiter, { forMs: pauseMs, isOverloaded });
    }
  }

  /** A pause that began while Redis was away is told for what is left of it. */
  private refusalToTell(latest: Refusal | undefined, nowMs: number): Refusal | undefined {
    const leftMs = this.pausedUntilMs - nowMs;
    if (!this.untold || leftMs <= (latest?.retryAfterMs ?? 0)) return latest;
    return { ...this.untold, retryAfterMs: leftMs };
  }

  /** Without Redis, a known pause still holds, and then one call passes for each failed exchange. */
  private goAlone(refusal: Refusal | undefined, askedAtMs: number) {
    this.untold = refusal;
    if (refusal)
      this.pausedUntilMs = Math.max(this.pausedUntilMs, askedAtMs + (refusal.retryAfterMs ?? ALONE_MS));
    this.countWaits(this.waiters);
    const [first] = this.waiters;
    if (first && !this.meter.refusal && performance.now() >= this.pausedUntilMs) {
      this.release(first, this.meter.open(first.request, this.meter.costOf(first.request)));
    }
    if (!this.isIdle) this.askWithin(ALONE_MS);
  }

  private release(waiter: Waiter, pass: GatePass | TurnedAway | undefined) {
    this.waiters.splice(this.waiters.indexOf(waiter), 1);
    if (waiter.countedMs !== undefined) this.countWaits([waiter]);
    waiter.resolve(pass);
  }

  private countWaits(waiters: Waiter[]) {
    const nowMs = performance.now();
    let waitedMs = 0;
    for (const waiter of waiters) {
      waitedMs += nowMs - (waiter.countedMs ?? waiter.sinceMs);
      waiter.countedMs = nowMs;
    }
    if (waitedMs > 0) this.options.onWaited(waitedMs / 1000);
  }
}
