import type { RunOptions } from "@runlease/contract";

const FALLBACK_AFTER_MS = 20_000;

/** Why a call goes to the next model. Only the first two pass by themselves. */
export type FallbackReason = "overloaded" | "throttled" | "not-found" | "unfit";

/** Which of a run's models its next call goes to. Each turn starts with the first, so a run returns to it when it can. */
export class ModelChoice {
  /** How many have been passed over for this turn. */
  passed = 0;
  /** One of those will be well again, so the run can wait for it. */
  canWait = false;
  /** The most `max_tokens` that a stand-in has said it takes. */
  readonly maxTokens = new Map<string, number>();
  readonly #models: string[];
  readonly #afterMs: number;
  #waitedMs: number;
  /** When this turn's first call was tried. */
  #sinceMs: number | undefined;

  /** The run has been turned away for `waitedMs` already. */
  constructor(
    own: string,
    { fallbackModels = [], fallbackAfterMs = FALLBACK_AFTER_MS }: RunOptions,
    waitedMs = 0,
  ) {
    this.#models = [...new Set([own, ...fallbackModels])];
    this.#afterMs = fallbackAfterMs;
    this.#waitedMs = waitedMs;
  }

  get current(): string {
    return this.#models[this.passed] ?? "";
  }

  /** The current model only stands in for one that will be well again. */
  get isStandIn(): boolean {
    return this.passed > 0 && this.canWait;
  }

  get hasFallbacks(): boolean {
    return this.#models.length > 1;
  }

  /** How much longer to wait for the current model, or undefined if it is the last. A run that has fallen back waits no more. */
  patienceMs(standIn: string | undefined): number | undefined {
    if (this.passed === this.#models.length - 1) return undefined;
    this.#sinceMs ??= performance.now() - this.#waitedMs;
    if (this.#models.indexOf(standIn ?? "") > this.passed) return 0;
    return Math.max(0, this.#afterMs * (this.passed + 1) - (performance.now() - this.#sinceMs));
  }

  /** False if there is no further model. */
  passOver(reason: FallbackReason): boolean {
    if (reason === "overloaded" || reason === "throttled") this.canWait = true;
    if (this.passed === this.#models.length - 1) return false;
    this.passed++;
    return true;
  }

  /** The models before this one were passed over by an earlier claim. */
  resumeAt(model: string, canWait: boolean): void {
    this.canWait = canWait;
    this.passed = Math.max(0, this.#models.indexOf(model));
  }

  onReply(): void {
    this.passed = 0;
    this.canWait = false;
    this.#waitedMs = 0;
    this.#sinceMs = undefined;
  }
}
