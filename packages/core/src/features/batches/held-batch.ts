import { randomUUID } from "node:crypto";
import type { Clamp, JsonObject } from "@runlease/contract";
import type { BatchCall, BatchReply, BatchRequest } from "../../agent/batch-lane.js";
import { SETTLEMENT } from "../../engine/budgets/settlement-type.js";
import { readShared } from "../../engine/state/shared-parts.js";
import { batchBodyPlace, inboxPlace } from "../../engine/state/stored-run.js";
import { Content } from "../../redis/content.js";
import { BOOLEAN, NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import type { BatchFields } from "../../redis/hash-fields.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { ErasedError, inBatches, wholeText } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import type { Settlement } from "../../usage/settlement.js";
import readItemsLua from "./read-items.lua";
import settleItemsLua from "./settle-items.lua";
import takeBatchLua from "./take-batch.lua";
import updateBatchLua from "./update-batch.lua";

/** As joining.lua stores it, with the id beside it. */
export interface BatchItem extends BatchCall {
  id: string;
  run: string;
  maxTokens: number;
  clampedBy: Clamp;
  /** The digest of its request's shared part. */
  prefix: string;
  at: number;
  /** The day on which its run stopped waiting for it. */
  abandonedOn?: number;
}

/** Without a settlement, nobody knows what the item cost: its run gives it up, and the item stays. */
export interface ItemResult {
  item: BatchItem;
  settlement?: Settlement;
  /** Without one, the run asks again at no attempt. */
  reply?: BatchReply;
}

export interface BatchUpdate {
  set?: Partial<BatchFields>;
  clear?: (keyof BatchFields)[];
  /** The write is made only if the batch still has so many requests. */
  size?: number;
  /** Lets go of the batch until then. */
  againInMs?: number;
  /** Deletes it, if no item is left. */
  isDone?: boolean;
  /** For the pool's next batches. */
  maxBytes?: number;
}

const take = defineScript(takeBatchLua, {
  args: { pool: TEXT, token: TEXT, leaseMs: NUMBER },
  reply: shaped<[nowMs: number, nextInMs: number | null, id?: string, fields?: string]>(),
});
const update = defineScript(updateBatchLua, {
  args: {
    ...{
      id: TEXT,
      token: TEXT,
      leaseMs: NUMBER,
      set: shaped<Partial<BatchFields>>(),
      clear: shaped<string[]>(),
    },
    ...{
      size: optional(NUMBER),
      againInMs: optional(NUMBER),
      isDone: optional(BOOLEAN),
      maxBytes: optional(NUMBER),
    },
  },
  reply: shaped<"ok" | "lost" | "changed">(),
});
const readItems = defineScript(readItemsLua, {
  args: { id: TEXT, from: NUMBER, wantsBodies: BOOLEAN },
  reply: shaped<[next: number | null, items: [id: string, item: string, body: TextOrLength][]]>(),
  isReadOnly: true,
});
const settleItems = defineScript(settleItemsLua, {
  args: {
    id: TEXT,
    token: TEXT,
    results: {
      ...shaped<{ id: string; settlement?: Settlement; reply?: number }[]>(),
      reads: ["reply", "settlement", ...(SETTLEMENT.reads ?? [])],
    },
    onlyDropsBodies: BOOLEAN,
  },
  reply: shaped<"ok" | "lost">(),
});

const ITEMS_PER_SCRIPT = 50;

/** Another worker has taken the batch over. */
export class BatchLostError extends Error {}

/** One of our batches, while this worker sees to it. `fields` are as they were when it was taken. */
export class HeldBatch {
  private constructor(
    private readonly store: Store,
    private readonly shard: number,
    private readonly lease: { id: string; token: string; leaseMs: number },
    readonly fields: BatchFields,
    /** Redis's time then. */
    readonly takenAtMs: number,
  ) {}

  /** A batch that is due, or else the time until one is, or undefined if the pool has none. */
  static async take(
    store: Store,
    shard: number,
    pool: string,
    leaseMs: number,
  ): Promise<HeldBatch | number | undefined> {
    const token = randomUUID();
    const [nowMs, nextInMs, id, fields] = await store.run(shard, take, { pool, token, leaseMs });
    return id && fields
      ? new HeldBatch(store, shard, { id, token, leaseMs }, JSON.parse(fields), nowMs)
      : (nextInMs ?? undefined);
  }

  /** False if `size` was not met. With nothing to change, it renews the lease. */
  async update({ set = {}, clear = [], ...rest }: BatchUpdate = {}): Promise<boolean> {
    const status = await this.store.run(this.shard, update, { ...this.lease, set, clear, ...rest });
    if (status === "lost") throw new BatchLostError();
    return status === "ok";
  }

  async items(): Promise<BatchItem[]> {
    const items: BatchItem[] = [];
    for await (const { item } of this.#read(false)) items.push(item);
    return items;
  }

  /** An item has no request once its run has given it up. */
  async *requests(): AsyncGenerator<{ item: BatchItem; request?: Omit<BatchRequest, "betas"> }> {
    const { store, shard } = this;
    const prefixes = new Map<string, JsonObject | undefined>();
    for await (const { item, body } of this.#read(true)) {
      const stored = await wholeText(store, shard, `batch-body:${item.id}`, body).catch((error) =>
        error instanceof ErasedError ? null : Promise.reject(error),
      );
      if (stored && !prefixes.get(item.prefix))
        prefixes.set(item.prefix, await readShared(store, shard, item.prefix));
      const shared = prefixes.get(item.prefix);
      yield {
        item,
        request:
          stored && shared ? { shared, own: store.codec.decode(stored, batchBodyPlace(item.id)) } : undefined,
      };
    }
  }

  /** Settles the items and wakes their runs. Doing so twice has the effect of once. */
  async settle(results: ItemResult[], onlyDropsBodies = false): Promise<void> {
    const { store, shard } = this;
    const encoded = results.map(({ item, settlement, reply }) => ({
      id: item.id,
      settlement,
      reply: reply && store.codec.encode(reply, inboxPlace(item.run)),
    }));
    for (const some of inBatches(encoded, ({ reply = "" }) => reply.length, ITEMS_PER_SCRIPT)) {
      const content = new Content();
      const args = some.map(({ reply, ...result }) => ({
        ...result,
        reply: reply === undefined ? reply : content.add(reply),
      }));
      const { id, token } = this.lease;
      const status = await store.run(
        shard,
        settleItems,
        { id, token, results: args, onlyDropsBodies },
        content,
      );
      if (status === "lost") throw new BatchLostError();
    }
  }

  /** Once the provider has them, Redis need not. */
  dropBodies(items: BatchItem[]): Promise<void> {
    return this.settle(
      items.map((item) => ({ item })),
      true,
    );
  }

  async *#read(wantsBodies: boolean) {
    for (let from: number | null = 0; from !== null; ) {
      const [next, items]: NonNullable<typeof readItems.reply.value> = await this.store.run(
        this.shard,
        readItems,
        { id: this.lease.id, from, wantsBodies },
      );
      for (const [id, json, body] of items) yield { item: { ...JSON.parse(json), id } as BatchItem, body };
      from = next;
    }
  }
}

/** Whether this id of the provider's is known to be that of one of our batches. */
export async function isOwnBatch(store: Store, remote: string): Promise<boolean> {
  const scoreIn = (shard: number) =>
    store.command(shard, (redis) => redis.zscore(store.key(shard, "batch-remotes"), remote));
  return (await Promise.all((await store.shards()).map(scoreIn))).some((score) => score !== null);
}
