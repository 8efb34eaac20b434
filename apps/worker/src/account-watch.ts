import { setTimeout as sleep } from "node:timers/promises";
import type { Model, ModelFault, ModelOutcome } from "@runlease/core/agent/model.js";
import { textBlock } from "@runlease/core/journal/messages.js";
import type { Logger } from "@runlease/core/service/log.js";
import type { Store } from "@runlease/core/store/store.js";
import { countProbe } from "@runlease/core/store/totals.js";
import { findPrice, type Prices } from "@runlease/core/usage/prices.js";
import { settleReply } from "@runlease/core/usage/settlement.js";

const FIRST_PROBE_MS = 1000;
/** With a probe's own time limit, they are at most 30 s apart. */
const LAST_PROBE_MS = 15_000;
const PROBE_TIMEOUT_MS = 15_000;

export interface AccountWatchOptions {
  model: Model;
  modelName: string;
  prices: Prices | undefined;
  store: Store;
  log: Logger;
  onChange(): void;
}

const isRefusal = (outcome: ModelOutcome) =>
  outcome.kind === "fault" && (outcome.fault === "account" || outcome.fault === "forbidden");

/** Any answer that is about the request itself shows that the account works. */
const isAccepted = (outcome: ModelOutcome) => outcome.kind === "reply" || outcome.fault === "rejected";

/** Knows whether the provider takes this worker's key, and probes until it does. */
export class AccountWatch {
  /** Why this worker claims nothing, while that is so. */
  problem: string | undefined;
  private readonly closing = new AbortController();
  private probing: Promise<ModelOutcome> | undefined;

  constructor(private readonly options: AccountWatchOptions) {}

  async isAccountFault(fault: ModelFault): Promise<boolean> {
    if (this.problem) return true;
    // A 403 may be about one model only. A plain request tells which.
    if (fault.fault === "forbidden") {
      const outcome = await this.probe();
      if (isAccepted(outcome)) return false;
      if (!isRefusal(outcome)) return true;
    }
    if (!this.problem) this.suspend(fault).catch(() => {});
    return true;
  }

  close() {
    this.closing.abort();
  }

  private async suspend({ type }: ModelFault) {
    const { log, onChange } = this.options;
    this.problem = `The provider refuses this worker (${type}). Check its API key, credit and spend limits.`;
    log.error(`${this.problem} It claims no runs until a probe succeeds.`);
    onChange();
    let pauseMs = FIRST_PROBE_MS;
    do {
      await sleep(pauseMs, undefined, { signal: this.closing.signal });
      pauseMs = Math.min(pauseMs * 2, LAST_PROBE_MS);
    } while (!isAccepted(await this.probe()));
    this.problem = undefined;
    log.info("The provider accepts this worker again.");
    onChange();
  }

  /** A real call of one token, since a spend cap shows on nothing cheaper. */
  private probe(): Promise<ModelOutcome> {
    this.probing ??= this.call().finally(() => {
      this.probing = undefined;
    });
    return this.probing;
  }

  private async call(): Promise<ModelOutcome> {
    const { model, modelName, prices, store } = this.options;
    const messages = [{ role: "user" as const, content: [textBlock("ping")] }];
    const outcome = await model.call(
      { model: modelName, system: "", tools: [], messages },
      { maxTokens: 1, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) },
    );
    if (outcome.kind === "reply") {
      const call = { model: modelName, price: findPrice(modelName, prices), maxTokens: 1, simulated: false };
      await countProbe(store, settleReply(call, outcome.counts)).catch(() => {});
    }
    return outcome;
  }
}
