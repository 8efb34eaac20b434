import type { Store } from "../../redis/store.js";
import type { TextDelta } from "./watching.js";
import { announceWatcher, subscribeToChanges, WATCH_MS } from "./watching.js";

/** All the text so far of one model call. */
export type CallText = Omit<TextDelta, "offset">;

export interface Watcher {
  /** The run may have changed. It is also called once the watch is in place. */
  onChange(): void;
  onText(text: CallText): void;
}

const watches = new WeakMap<Store, Map<string, RunWatch>>();

/**
 * What a process's watchers of one run share: one announcement and one copy of the live text. An announcement
 * makes the worker send the text again, so one for each watcher would cost the square of their number.
 */
export class RunWatch {
  private readonly watchers = new Set<Watcher>();
  private readonly unsubscribe: () => void;
  private text: CallText | undefined;
  private announcedAtMs = -Infinity;
  private announcing: Promise<void> | undefined;

  static join(store: Store, shard: number, id: string, watcher: Watcher): RunWatch {
    const byRun = watches.get(store) ?? new Map<string, RunWatch>();
    const known = byRun.get(id);
    const watch = known ?? new RunWatch(store, shard, id);
    watches.set(store, byRun.set(id, watch));
    watch.watchers.add(watcher);
    if (known) watcher.onChange();
    if (watch.text) watcher.onText(watch.text);
    return watch;
  }

  private constructor(
    private readonly store: Store,
    shard: number,
    private readonly id: string,
  ) {
    this.unsubscribe = subscribeToChanges(store, shard, id, {
      onChange: () => this.tellAll(),
      onGap: () => this.catchUp(),
      onDelta: (delta) => this.hear(delta),
    });
  }

  leave(watcher: Watcher): void {
    if (!this.watchers.delete(watcher) || this.watchers.size > 0) return;
    watches.get(this.store)?.delete(this.id);
    this.unsubscribe();
  }

  /** Keeps the run published. Watchers call it as they read, so a run that nobody reads falls silent. */
  async renew(): Promise<void> {
    if (performance.now() - this.announcedAtMs < WATCH_MS / 3) return;
    this.announcing ??= this.announce().finally(() => {
      this.announcing = undefined;
    });
    await this.announcing;
  }

  private async announce() {
    this.announcedAtMs = performance.now();
    await announceWatcher(this.store, this.id).catch((error) => {
      this.announcedAtMs = -Infinity;
      throw error;
    });
    // What changed before the announcement was not published.
    this.tellAll();
  }

  private hear({ offset, ...delta }: TextDelta) {
    const known = this.text?.call === delta.call ? this.text.text : "";
    if (offset > known.length) return this.catchUp();
    this.text = { ...delta, text: known + delta.text.slice(known.length - offset) };
    for (const watcher of this.watchers) watcher.onText(this.text);
  }

  private catchUp() {
    this.announcedAtMs = -Infinity;
    this.tellAll();
  }

  private tellAll() {
    for (const watcher of this.watchers) watcher.onChange();
  }
}
