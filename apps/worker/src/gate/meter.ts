import type { GatePass, GateRequest, ModelOutcome, Quota } from "@runlease/core/agent";
import type { Amounts, BucketName, ByBucket, GateAnswer, GateReport } from "@runlease/core/features";

const BUCKETS = ["requests", "inputTokens", "outputTokens"] as const;
const FIRST_OUTPUT_GUESS = 1000;
/** The weight of the latest call in a running mean. */
const WEIGHT = 0.1;
/** Workers that were idle until now have not been counted yet. */
const FEWEST_WORKERS = 4;
/** Up to this share of recent calls, a 529 is one call's bad luck and not worth the fleet's pause. */
const TOLERATED_OVERLOAD = 0.25;

const nothing = (): Amounts => ({ requests: 0, inputTokens: 0, outputTokens: 0 });
const emptyReport = (): GateReport => ({ readings: {}, refunds: nothing(), hadReply: false });
const blend = (mean: number | undefined, value: number) => (mean ?? value) * (1 - WEIGHT) + value * WEIGHT;

/** What one worker knows of one model's quota: what calls cost, what is left, and what the fleet has yet to hear. */
export class Meter {
  private report = emptyReport();
  private levels: ByBucket<number> = {};
  /** What the calls in flight will take, and no headers have shown yet. */
  private readonly owed = nothing();
  private workers = 1;
  private meanOutput: number | undefined;
  /** How far the input exceeds its guess, as it does when a prompt is too short to be cached. */
  private meanExcess: number | undefined;
  /** It starts at the tolerated share, so that an overload counts in full until some replies have come. */
  private overloadShare = TOLERATED_OVERLOAD;

  constructor(private readonly onNews: () => void) {}

  get refusal() {
    return this.report.refusal;
  }

  costOf({ inputTokens, maxTokens }: GateRequest): Amounts {
    return {
      requests: 1,
      inputTokens: inputTokens + Math.max(0, Math.round(this.meanExcess ?? 0)),
      outputTokens: Math.min(maxTokens, Math.ceil(this.meanOutput ?? FIRST_OUTPUT_GUESS)),
    };
  }

  /** Whether half of each bucket would be left if every worker sent as much as this one. */
  hasRoomFor(costs: Amounts[]): boolean {
    const shares = 2 * Math.max(this.workers, FEWEST_WORKERS);
    return BUCKETS.every((name) => {
      const level = this.levels[name];
      return (
        level === undefined ||
        costs.reduce((sum, cost) => sum + cost[name], this.owed[name]) * shares <= level
      );
    });
  }

  takeReport(): GateReport {
    const { report } = this;
    this.report = emptyReport();
    for (const name of BUCKETS) {
      const reading = report.readings[name];
      if (reading) reading.owed = this.owed[name];
    }
    return report;
  }

  hear({ levels, workers }: GateAnswer) {
    this.workers = workers;
    // Headers that came during the exchange are newer than its answer.
    for (const name of BUCKETS) if (!this.report.readings[name]) this.levels[name] = levels[name];
  }

  /** `marks` come with a pass that the fleet's gate granted, and so debited. */
  open(request: GateRequest, cost: Amounts, marks?: ByBucket<number>): GatePass {
    const owing = { ...cost };
    const release = (name: BucketName) => {
      this.owed[name] -= owing[name];
      owing[name] = 0;
    };
    for (const name of BUCKETS) this.owed[name] += cost[name];
    return {
      onQuota: (quota) => {
        release("requests");
        release("inputTokens");
        this.read(quota, marks);
        this.onNews();
      },
      leave: (outcome) => {
        for (const name of BUCKETS) {
          release(name);
          if (marks?.[name] !== undefined)
            this.report.refunds[name] += cost[name] - usedBy(outcome, cost)[name];
        }
        if (outcome) this.learn(request, outcome, cost);
        this.onNews();
      },
    };
  }

  private read(quota: Quota, marks?: ByBucket<number>) {
    for (const name of BUCKETS) {
      const bucket = quota[name];
      if (!bucket) continue;
      const remaining = Math.min(bucket.remaining, bucket.limit);
      this.levels[name] = remaining;
      this.report.readings[name] = { limit: bucket.limit, remaining, owed: 0, mark: marks?.[name] };
    }
  }

  private learn(request: GateRequest, outcome: ModelOutcome, cost: Amounts) {
    if (outcome.kind === "reply") {
      const used = usedBy(outcome, cost);
      this.meanOutput = blend(this.meanOutput, used.outputTokens);
      this.meanExcess = blend(this.meanExcess, used.inputTokens - request.inputTokens);
      this.overloadShare = blend(this.overloadShare, 0);
      this.report.hadReply = true;
      return;
    }
    const { fault: cause, retryAfterMs } = outcome;
    if (cause !== "throttled" && cause !== "overloaded") return;
    if (cause === "overloaded") {
      this.overloadShare = blend(this.overloadShare, 1);
      if (retryAfterMs === undefined && this.overloadShare <= TOLERATED_OVERLOAD) return;
    }
    const isLongest = (retryAfterMs ?? 0) >= (this.report.refusal?.retryAfterMs ?? 0);
    if (isLongest) this.report.refusal = { cause, retryAfterMs, jitter: Math.random() };
  }
}

/** Cache reads do not count against the input limit. A call that broke is taken to have cost what was guessed. */
function usedBy(outcome: ModelOutcome | undefined, guess: Amounts): Amounts {
  if (outcome?.kind !== "reply") return outcome?.mayBeBilled ? guess : nothing();
  const { input = 0, cacheWrite = 0, output = 0 } = outcome.counts;
  return { requests: 1, inputTokens: input + cacheWrite, outputTokens: output };
}
