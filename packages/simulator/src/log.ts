import { RunleaseError } from "@runlease/contract";
import type { SimulatedRequest } from "./request.js";

export type RequestPredicate = (request: SimulatedRequest) => unknown;

interface Waiter {
  predicate: RequestPredicate;
  resolve(request: SimulatedRequest): void;
  reject(error: unknown): void;
}

export class RequestLog {
  readonly requests: SimulatedRequest[] = [];
  readonly #keeps: boolean;
  readonly #waiters = new Set<Waiter>();

  constructor(keeps: boolean) {
    this.#keeps = keeps;
  }

  add(request: SimulatedRequest): void {
    if (this.#keeps) this.requests.push(request);
    this.changed(request);
  }

  changed(request: SimulatedRequest): void {
    for (const waiter of this.#waiters) {
      try {
        if (waiter.predicate(request)) waiter.resolve(request);
      } catch (error) {
        waiter.reject(error);
      }
    }
  }

  async waitFor(predicate: RequestPredicate, timeoutMs: number): Promise<SimulatedRequest> {
    const logged = this.requests.find((request) => predicate(request));
    if (logged) return logged;
    let forget = () => {};
    return new Promise<SimulatedRequest>((resolve, reject) => {
      const waiter = { predicate, resolve, reject };
      const timer = setTimeout(() => reject(this.#timeoutError(timeoutMs)), timeoutMs).unref();
      this.#waiters.add(waiter);
      forget = () => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
      };
    }).finally(() => forget());
  }

  #timeoutError(timeoutMs: number): RunleaseError {
    const latest = this.requests
      .slice(-5)
      .map(({ turn, status, error }) => `turn ${turn}: ${status ?? "unanswered"}${error ? ` ${error}` : ""}`);
    return new RunleaseError(
      "UNAVAILABLE",
      `No request matched within ${timeoutMs} ms. Check the predicate against the latest requests: ${latest.join("; ") || "none"}.`,
    );
  }
}
