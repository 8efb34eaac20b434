/** A map that keeps at least its `capacity` latest writes, and at most twice as many. */
export class RecentMap<Value> {
  readonly #capacity: number;
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string): Value | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: string, value: Value): void {
    if (this.#young.size >= this.#capacity) [this.#old, this.#young] = [this.#young, new Map()];
    this.#young.set(key, value);
  }
}
