import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { jsonObject } from "./body.js";
import { newId } from "./ids.js";
import { Rejection } from "./rejection.js";
import type { Step } from "./script.js";

/** One batch, as a test sees it. */
export interface SimulatedBatch {
  id: string;
  customIds: string[];
  createdAtMs: number;
  endedAtMs?: number;
  cancelledAtMs?: number;
  isDeleted: boolean;
}

export interface BatchOptions {
  /** How long a batch takes, or a function whose promise ends it. By default it ends at once. */
  endsAfter?: number | ((batch: SimulatedBatch) => unknown);
  /** For so long a new batch answers 404, and is missing from the list. */
  hiddenMs?: number;
  /** A fault for the request that creates the `count`th batch. With `"lose-reply"` the batch is made, and the socket closed. */
  onCreate?(count: number): Step | "lose-reply" | undefined;
  /** Whether an item expires unanswered, and unbilled. */
  expires?(customId: string, batch: SimulatedBatch): boolean;
  /** The share of items that find an hour's cache entry, if there is one. None finds a five-minute entry. Default 1. */
  cacheHitShare?: number;
  /** A larger batch gets a 413. By default the service's 256 MB. */
  maxBytes?: number;
}

export type ItemResult = { type: "succeeded" | "errored" | "canceled" | "expired" } & Record<string, unknown>;

/** Answers one item as a call to the Messages API would be. */
export type ItemAnswerer = (
  params: object,
  item: { batchId: string; customId: string; hitsCache: boolean },
) => Promise<ItemResult>;

interface Stored {
  shown: SimulatedBatch;
  results?: { custom_id: string; result: ItemResult }[];
  cancel(): void;
}

const DAY_MS = 86_400_000;
const MAX_REQUESTS = 100_000;
const RESULT_TYPES = ["succeeded", "errored", "canceled", "expired"] as const;

const createShape = z.strictObject({
  requests: z
    .array(z.strictObject({ custom_id: z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/), params: jsonObject }))
    .min(1)
    .max(MAX_REQUESTS),
});

const iso = (ms: number | undefined) => (ms === undefined ? null : new Date(ms).toISOString());

/** The Message Batches of one workspace. */
export class Batches {
  readonly all: SimulatedBatch[] = [];
  readonly #stored = new Map<string, Stored>();
  #items = 0;

  constructor(private readonly options: BatchOptions = {}) {}

  /** Its items are checked only as it ends. */
  create(body: unknown, answer: ItemAnswerer, onFailure: (error: unknown) => void): object {
    const { data, error } = createShape.safeParse(body);
    if (!data) throw new Rejection(`${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
    const customIds = data.requests.map(({ custom_id: id }) => id);
    if (new Set(customIds).size < customIds.length)
      throw new Rejection("requests: each custom_id must be unique");
    const stored: Stored = {
      shown: { id: newId("msgbatch"), customIds, createdAtMs: Date.now(), isDeleted: false },
      cancel() {},
    };
    this.#stored.set(stored.shown.id, stored);
    this.all.push(stored.shown);
    const created = this.#describe(stored);
    this.#process(stored, data.requests, answer).catch(onFailure);
    return created;
  }

  retrieve(id: string): object {
    return this.#describe(this.#find(id));
  }

  list(query: URLSearchParams): object {
    const visible = [...this.#stored.values()].filter((stored) => !this.#isHidden(stored)).reverse();
    const rest = visible.slice(visible.findIndex(({ shown }) => shown.id === query.get("after_id")) + 1);
    const page = rest.slice(0, Math.min(Number(query.get("limit") ?? 20), 1000));
    const [first_id = null, last_id = null] = [page[0]?.shown.id, page.at(-1)?.shown.id];
    return {
      data: page.map((stored) => this.#describe(stored)),
      has_more: rest.length > page.length,
      first_id,
      last_id,
    };
  }

  cancel(id: string): object {
    const stored = this.#find(id);
    if (!stored.results) stored.shown.cancelledAtMs ??= Date.now();
    stored.cancel();
    return this.#describe(stored);
  }

  delete(id: string): object {
    const { results, shown } = this.#find(id);
    if (!results) throw new Rejection("A batch can be deleted only once it has ended");
    shown.isDeleted = this.#stored.delete(id);
    return { id, type: "message_batch_deleted" };
  }

  /** As JSON Lines, in another order than the requests'. */
  results(id: string): string[] {
    const { results } = this.#find(id);
    if (!results) throw new Rejection("The batch has not ended, so it has no results yet");
    return results.toReversed().map((line) => `${JSON.stringify(line)}\n`);
  }

  async #process(stored: Stored, requests: z.infer<typeof createShape>["requests"], answer: ItemAnswerer) {
    const { shown } = stored;
    const { endsAfter = 0, expires, cacheHitShare = 1 } = this.options;
    const cancelled = new Promise<void>((resolve) => {
      stored.cancel = resolve;
    });
    await Promise.race([
      cancelled,
      typeof endsAfter === "number" ? sleep(endsAfter, undefined, { ref: false }) : endsAfter(shown),
    ]);
    const results: NonNullable<Stored["results"]> = [];
    for (const { custom_id: customId, params } of requests) {
      // The misses are spread evenly.
      const hitsCache =
        Math.floor(++this.#items * cacheHitShare) > Math.floor((this.#items - 1) * cacheHitShare);
      const unanswered = shown.cancelledAtMs ? "canceled" : expires?.(customId, shown) && "expired";
      results.push({
        custom_id: customId,
        result: unanswered
          ? { type: unanswered }
          : await answer(params, { batchId: shown.id, customId, hitsCache }),
      });
    }
    [stored.results, shown.endedAtMs] = [results, Date.now()];
  }

  #isHidden({ shown }: Stored) {
    return Date.now() < shown.createdAtMs + (this.options.hiddenMs ?? 0);
  }

  #find(id: string): Stored {
    const stored = this.#stored.get(id);
    if (!stored || this.#isHidden(stored)) throw new Rejection(`No batch has the id ${id}`, 404);
    return stored;
  }

  /** Nothing of its items shows before it has ended. */
  #describe({ shown, results }: Stored) {
    const countOf = (type: string) => results?.filter(({ result }) => result.type === type).length ?? 0;
    return {
      id: shown.id,
      type: "message_batch",
      processing_status: results ? "ended" : shown.cancelledAtMs ? "canceling" : "in_progress",
      request_counts: {
        processing: results ? 0 : shown.customIds.length,
        ...Object.fromEntries(RESULT_TYPES.map((type) => [type, countOf(type)])),
      },
      created_at: iso(shown.createdAtMs),
      expires_at: iso(shown.createdAtMs + DAY_MS),
      ended_at: iso(shown.endedAtMs),
      cancel_initiated_at: iso(shown.cancelledAtMs),
      archived_at: null,
      // The service names its own host here, whichever gateway was asked. This one cannot be reached.
      results_url: results ? `https://results.invalid/v1/messages/batches/${shown.id}/results` : null,
    };
  }
}
