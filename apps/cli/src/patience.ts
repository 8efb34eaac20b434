import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "@runlease/client";
import { persist } from "@runlease/client";
import { RunleaseError } from "@runlease/contract";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
/** Longer than a failover or a restart. */
const OUTAGE_MS = 120_000;

/** Waits out one task's refusals: a full queue for as long as it takes, and an outage for two minutes. */
export class Patience {
  #pauseMs = FIRST_PAUSE_MS;
  #outageAtMs: number | undefined;

  constructor(
    private readonly api: Pick<Api, "hasAnswered">,
    private readonly note: (text: string) => void,
  ) {}

  /** Pauses before the next try, or throws the error if waiting is of no use. */
  async endure(error: unknown): Promise<void> {
    if (!(error instanceof RunleaseError) || !this.api.hasAnswered) throw error;
    if (error.code === "UNAVAILABLE") {
      this.#outageAtMs ??= Date.now();
      if (Date.now() - this.#outageAtMs > OUTAGE_MS) throw error;
    } else if (error.code === "LIMIT_REACHED") this.#outageAtMs = undefined;
    else throw error;
    this.note(`Waiting to try again: ${error.message}`);
    await sleep(this.#pauseMs * (0.5 + Math.random() / 2));
    this.#pauseMs = Math.min(this.#pauseMs * 2, LONGEST_PAUSE_MS);
  }

  progressed(): void {
    this.#pauseMs = FIRST_PAUSE_MS;
    this.#outageAtMs = undefined;
  }

  /** Only for a call that is safe to repeat. */
  call<Answer>(send: () => Promise<Answer>): Promise<Answer> {
    return persist(this, send);
  }
}

const REPEAT_MS = 60_000;

/** Says the same thing at most once a minute. */
export function sparingly(note: (text: string) => void) {
  const saidAtMs = new Map<string, number>();
  return (text: string) => {
    if (Date.now() - (saidAtMs.get(text) ?? 0) < REPEAT_MS) return;
    saidAtMs.set(text, Date.now());
    note(text);
  };
}
