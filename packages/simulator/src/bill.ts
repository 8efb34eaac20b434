/** Disjoint counts: the prompt is `input + cacheRead + cacheWrite`. */
export interface BilledTokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** Web searches. Absent while there are none. */
  searches?: number;
  /** The part of `cacheWrite` that is kept for an hour. Absent while there is none. */
  cacheWrite1h?: number;
}

export const billed = ({
  input,
  cacheRead,
  cacheWrite,
  output,
  searches,
  cacheWrite1h,
}: BilledTokens): BilledTokens => ({
  ...{ input, cacheRead, cacheWrite, output },
  ...(searches && { searches }),
  ...(cacheWrite1h && { cacheWrite1h }),
});

export interface BillLine extends BilledTokens {
  /** Calls that reported any usage, interrupted ones included. */
  calls: number;
}

export interface Bill extends BillLine {
  byModel: Record<string, BillLine>;
  /** The part that was in batches, which cost half. Absent while there is none. */
  batch?: BillLine;
}

const TOKEN_TYPES = ["input", "cacheRead", "cacheWrite", "output"] as const;
const emptyLine = (): BillLine => ({ calls: 0, input: 0, cacheRead: 0, cacheWrite: 0, output: 0 });

export class Ledger {
  readonly #total = emptyLine();
  readonly #byModel = new Map<string, BillLine>();

  #batch: BillLine | undefined;

  /** Usage is cumulative, so a call's new report replaces its previous one. */
  report(model: string, tokens: BilledTokens, previous: BilledTokens | undefined, isBatched = false): void {
    const modelLine = this.#byModel.get(model) ?? emptyLine();
    this.#byModel.set(model, modelLine);
    if (isBatched) this.#batch ??= emptyLine();
    for (const line of [this.#total, modelLine, ...(isBatched && this.#batch ? [this.#batch] : [])]) {
      if (!previous) line.calls += 1;
      for (const type of TOKEN_TYPES) line[type] += tokens[type] - (previous?.[type] ?? 0);
      for (const type of ["searches", "cacheWrite1h"] as const)
        if (tokens[type]) line[type] = (line[type] ?? 0) + tokens[type] - (previous?.[type] ?? 0);
    }
  }

  bill(): Bill {
    return structuredClone({
      ...this.#total,
      byModel: Object.fromEntries(this.#byModel),
      ...(this.#batch && { batch: this.#batch }),
    });
  }
}
