/// <reference path="./thread.d.ts" />
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Json, JsonSchema } from "@runlease/contract";
import pLimit from "p-limit";
import type { Checker } from "../agent/ports.js";
import { sha256 } from "../request/request-hash.js";
import { CHECK_LIMIT_MS, quickFaults, TOO_COMPLEX, UNCHECKED } from "../schema/validate.js";
import threadSource from "./check-thread.js?thread";
import { LocalShare } from "./local-share.js";

/** A check that takes longer moves to the slow thread, so that quick ones never wait for it. */
const QUICK_LIMIT_MS = 50;
const THREAD_HEAP_MB = 256;
/** Runs that may wait for the slow thread in their slots. */
const SLOW_RUNS = 2;
const MAX_REMEMBERED = 1000;

/** Starts with its first check, and again after it has died. */
class CheckThread {
  readonly inTurn = pLimit(1);
  private worker: Worker | undefined;

  async check(schema: string, value: Json, limitMs: number): Promise<string[] | undefined> {
    this.worker ??= new Worker(threadSource, {
      eval: true,
      // The host's flags, such as a loader's, are not for this thread.
      execArgv: [],
      workerData: import.meta.url,
      resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
    });
    const { worker } = this;
    try {
      worker.postMessage([schema, JSON.stringify(value), limitMs]);
      return (await once(worker, "message"))[0];
    } catch (error) {
      this.worker = undefined;
      if (Object(error).code === "ERR_WORKER_OUT_OF_MEMORY") return [TOO_COMPLEX];
      throw error;
    } finally {
      worker.unref();
    }
  }

  async close() {
    await this.worker?.terminate();
  }
}

/** Checks values against schemas without ever holding up the thread that renews leases. */
export class ThreadChecker implements Checker {
  readonly slowShare = new LocalShare("checker", SLOW_RUNS);
  private readonly quick = new CheckThread();
  private readonly slow = new CheckThread();
  /** The digests of schemas whose last check was slow. */
  private readonly slowSchemas = new Set<string>();

  async check(schema: JsonSchema, value: Json): Promise<string[] | undefined> {
    const atOnce = quickFaults(schema, value);
    if (atOnce) return atOnce;
    const text = JSON.stringify(schema);
    const digest = sha256(text);
    return this.quick.inTurn(async () => {
      const faults = this.slowSchemas.has(digest)
        ? undefined
        : await this.quick.check(text, value, QUICK_LIMIT_MS);
      if (this.slowSchemas.size >= MAX_REMEMBERED) this.slowSchemas.clear();
      if (!faults) this.slowSchemas.add(digest);
      return faults;
    });
  }

  checkSlowly(schema: JsonSchema, value: Json): Promise<string[]> {
    return this.slow.inTurn(async () => {
      const [text, startMs] = [JSON.stringify(schema), performance.now()];
      const faults = await this.slow.check(text, value, CHECK_LIMIT_MS);
      if (performance.now() - startMs < QUICK_LIMIT_MS) this.slowSchemas.delete(sha256(text));
      return faults ?? [UNCHECKED];
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.quick.close(), this.slow.close()]);
  }
}
