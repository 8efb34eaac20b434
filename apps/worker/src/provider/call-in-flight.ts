import type Anthropic from "@anthropic-ai/sdk";
import { messageOf } from "@runlease/contract";
import type { ModelCall, ModelFault, ModelOutcome } from "@runlease/core/agent";
import type { ProviderEvent } from "./accumulator.js";
import { Accumulator } from "./accumulator.js";
import type { Cause, Failure } from "./faults.js";
import { cause } from "./faults.js";
import type { HeaderReader } from "./headers.js";
import { quotaOf } from "./headers.js";

const LINGER_MS = 250;

/** One call from its start to its single outcome, whichever client carries it. */
export class CallInFlight {
  isSettled = false;
  /** The request may have reached the provider. */
  wasSent = false;
  /** Closes the connection. Whoever holds it sets this. */
  hangUp: (() => void) | undefined;
  /** The endpoint is one of a cloud's regional ones. */
  isRegional = false;
  readonly #call: ModelCall;
  readonly #onOutcome: (outcome: ModelOutcome) => void;
  readonly #accumulator: Accumulator;
  readonly #totalTimer: NodeJS.Timeout;
  #idleTimer: NodeJS.Timeout | undefined;
  #lingerTimer: NodeJS.Timeout | undefined;
  #simulated = false;

  constructor(call: ModelCall, totalTimeoutMs: number, onOutcome: (outcome: ModelOutcome) => void) {
    this.#call = call;
    this.#onOutcome = onOutcome;
    this.#accumulator = new Accumulator(call);
    this.#totalTimer = this.#limit(
      totalTimeoutMs,
      "total_timeout",
      "The provider's reply did not end within",
    );
    call.signal.addEventListener("abort", this.#onAbort);
  }

  /** Fails the call once `onLife` has not been called for this long. */
  watchIdle(idleTimeoutMs: number): void {
    clearTimeout(this.#idleTimer);
    if (!this.isSettled)
      this.#idleTimer = this.#limit(idleTimeoutMs, "idle_timeout", "The provider sent nothing for");
  }

  get isInText(): boolean {
    return this.#accumulator.isInText;
  }

  onSend(): void {
    this.#call.onSend?.();
  }

  onLife(): void {
    this.#idleTimer?.refresh();
  }

  onHeaders(headers: HeaderReader): void {
    if (this.isSettled) return;
    this.#simulated = headers.get("runlease-simulated") === "true";
    const quota = quotaOf(headers);
    if (quota) this.#call.onQuota?.(quota);
  }

  onEvent(event: ProviderEvent): void {
    if (this.isSettled) return;
    const breach = this.#accumulator.add(event);
    if (breach) this.fail(breach);
    // The response's end comes with its last event, unless a gateway holds the stream open.
    else if (this.#accumulator.hasEnded)
      this.#lingerTimer ??= setTimeout(() => this.fail(ABORTED), LINGER_MS);
  }

  onMessage(message: Anthropic.Message): void {
    if (this.isSettled) return;
    const breach = this.#accumulator.addMessage(message);
    if (breach) this.#settle(this.#faultOf(breach));
    else this.onEnd();
  }

  /** The response ended cleanly, so its connection stays open for the next call. */
  onEnd(): void {
    if (this.isSettled) return;
    const result = this.#accumulator.result(this.#simulated);
    this.#settle("kind" in result ? result : this.#faultOf(result));
  }

  onFailure({ cause, unbilled, headers }: Failure): void {
    // Once usage has been reported, no later error makes the call free.
    if (unbilled && !this.#accumulator.counts) this.wasSent = false;
    try {
      if (headers) this.onHeaders(headers);
    } catch (error) {
      this.fail({ ...cause, message: `${cause.message} Its headers could not be used: ${messageOf(error)}` });
    }
    this.fail(cause);
  }

  fail(cause: Cause): void {
    if (this.isSettled) return;
    // A reply that arrived whole has been paid for, whatever then became of its connection.
    if (this.#accumulator.isComplete) this.onEnd();
    else this.#settle(this.#faultOf(this.#call.signal.aborted ? ABORTED : cause));
    this.hangUp?.();
  }

  readonly #onAbort = () => this.fail(ABORTED);

  #limit(ms: number, type: string, words: string): NodeJS.Timeout {
    return setTimeout(() => this.fail(cause("transient", type, `${words} ${ms} ms.`)), ms);
  }

  #faultOf(cause: Cause): ModelFault {
    const { counts } = this.#accumulator;
    return {
      kind: "fault",
      ...cause,
      mayBeBilled: this.wasSent,
      ...(counts && { counts }),
      simulated: this.#simulated,
    };
  }

  #settle(outcome: ModelOutcome): void {
    this.isSettled = true;
    clearTimeout(this.#totalTimer);
    clearTimeout(this.#idleTimer);
    clearTimeout(this.#lingerTimer);
    this.#idleTimer = undefined;
    if (this.#accumulator.isUsOnly) outcome.surcharge = "us-only";
    else if (this.isRegional) outcome.surcharge = "regional";
    this.#call.signal.removeEventListener("abort", this.#onAbort);
    this.#onOutcome(outcome);
  }
}

export const ABORTED = cause("aborted", "aborted", "The call was aborted.");
