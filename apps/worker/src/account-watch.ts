import { setTimeout as sleep } from "node:timers/promises";
import type { Json, Prices } from "@runlease/contract";
import { textBlock } from "@runlease/contract";
import type { Model, ModelFault, ModelOutcome, Prompt } from "@runlease/core/agent";
import { findPrice, settleReply } from "@runlease/core/agent";
import { countProbe } from "@runlease/core/features";
import type { Logger } from "@runlease/core/logging";
import { unlessAborted } from "@runlease/core/logging";
import type { Store } from "@runlease/core/redis";

const FIRST_PROBE_MS = 1000;
/** With a probe's own time limit, they are at most 30 s apart. */
const LAST_PROBE_MS = 15_000;
const PROBE_TIMEOUT_MS = 15_000;

export interface AccountWatchOptions {
  model: Model;
  /** The config's. */
  own: Target;
  prices: Prices | undefined;
  store: Store;
  log: Logger;
  onChange(): void;
}

/** An account may take no request that leaves out where inference is to run, so a probe says that as the run did. */
type Target = { model: string; geo?: Json };

type Finding = "works" | "refused" | "unknown";

/** Nothing about a probe can be wrong but its model and its one token. Any other refusal is the account's. */
function findingOf(outcome: ModelOutcome): Finding {
  if (outcome.kind === "reply") return "works";
  const { fault, blames } = outcome;
  if (fault === "rejected" && (blames?.part === "model" || blames?.part === "max-tokens")) return "works";
  return fault === "account" || fault === "forbidden" || fault === "rejected" ? "refused" : "unknown";
}

/** Knows whether the provider takes this worker's key, and probes until it does. */
export class AccountWatch {
  /** Why this worker claims nothing, while that is so. */
  problem: string | undefined;
  private lastRefusal: string | undefined;
  private readonly closing = new AbortController();
  private readonly probing = new Map<string, Promise<Finding>>();

  constructor(private readonly options: AccountWatchOptions) {}

  async isAccountFault(
    fault: ModelFault,
    refused: Pick<Prompt, "model" | "options">,
  ): Promise<boolean | "unknown"> {
    if (this.problem) return true;
    const target = { model: refused.model, geo: refused.options?.inference_geo };
    // Gateways word account trouble as they like, often as a 400. A plain request tells it from a wrong one.
    const finding = fault.fault === "account" ? "refused" : await this.probe(target);
    if (finding !== "refused") return finding === "unknown" && finding;
    if (!this.problem)
      unlessAborted(this.suspend(fault, target)).catch(this.options.store.troubles.reporter("probe"));
    return true;
  }

  close() {
    this.closing.abort();
  }

  private async suspend({ type }: ModelFault, target: Target) {
    const { log, onChange } = this.options;
    this.problem = `The provider refuses this worker (${type}). Check its API key, workspace, address, credit and spend limits.`;
    log.error(`${this.problem} It claims no runs until a probe succeeds.`);
    onChange();
    let pauseMs = FIRST_PROBE_MS;
    do {
      await sleep(pauseMs, undefined, { signal: this.closing.signal });
      pauseMs = Math.min(pauseMs * 2, LAST_PROBE_MS);
    } while ((await this.probe(target)) !== "works");
    this.problem = undefined;
    log.info("The provider accepts this worker again.");
    onChange();
  }

  /** The config's model, and then the run's: either may be closed to this key while the other is not. */
  private async probe(target: Target): Promise<Finding> {
    const { own } = this.options;
    const finding = await this.probeOnce(own);
    const isOther = target.model !== own.model || target.geo !== own.geo;
    return finding !== "works" && isOther ? this.probeOnce(target) : finding;
  }

  private probeOnce(target: Target): Promise<Finding> {
    const key = `${target.geo} ${target.model}`;
    const probing =
      this.probing.get(key) ??
      this.call(target)
        .then(findingOf)
        .finally(() => this.probing.delete(key));
    this.probing.set(key, probing);
    return probing;
  }

  /** A real call of one token, since a spend cap shows on nothing cheaper. */
  private async call({ model: modelName, geo }: Target): Promise<ModelOutcome> {
    const { model, prices, store, log } = this.options;
    const messages = [{ role: "user" as const, content: [textBlock("ping")] }];
    const outcome = await model.call(
      {
        model: modelName,
        system: "",
        tools: [],
        messages,
        options: geo ? { inference_geo: geo } : undefined,
      },
      { maxTokens: 1, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) },
    );
    if (outcome.kind === "reply") {
      const call = { model: modelName, price: findPrice(modelName, prices), maxTokens: 1, simulated: false };
      await countProbe(store, settleReply(call, outcome.counts)).catch(store.troubles.reporter("probe"));
    } else if (findingOf(outcome) === "refused" && outcome.message !== this.lastRefusal) {
      // A probe holds nothing of any run, so the provider's own words are safe to show.
      this.lastRefusal = outcome.message;
      log.warn({ model: modelName, answer: outcome.message }, "the provider refused a probe");
    }
    return outcome;
  }
}
