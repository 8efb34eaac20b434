/** Disjoint counts: the prompt is `input + cacheRead + cacheWrite`. */
export interface BilledTokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** Web searches. Absent while there are none. */
  searches?: number;
}

export interface BillLine extends BilledTokens {
  /** Calls that reported any usage, interrupted ones included. */
  calls: number;
}

export interface Bill extends BillLine {
  byModel: Record<string, BillLine>;
}

const TOKEN_TYPES = ["input", "cacheRead", "cacheWrite", "output"] as const;
const emptyLine = (): BillLine => ({ calls: 0, input: 0, cacheRead: 0, cacheWrite: 0, output: 0 });

export class Ledger {
  readonly #total = emptyLine();
  readonly #byModel = new Map<string, BillLine>();

  /** Usage is cumulative, so a call's new report replaces its previous one. */
  report(model: string, tokens: BilledTokens, previous: BilledTokens | undefined): void {
    const modelLine = this.#byModel.get(model) ?? emptyLine();
    this.#byModel.set(model, modelLine);
    for (const line of [this.#total, modelLine]) {
      if (!previous) line.calls += 1;
      for (const type of TOKEN_TYPES) line[type] += tokens[type] - (previous?.[type] ?? 0);
      if (tokens.searches) line.searches = (line.searches ?? 0) + tokens.searches - (previous?.searches ?? 0);
    }
  }

  bill(): Bill {
    return structuredClone({ ...this.#total, byModel: Object.fromEntries(this.#byModel) });
  }
}
