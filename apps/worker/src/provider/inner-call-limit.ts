import type { Block } from "@runlease/contract";
import { isServerCall, isServerResult } from "@runlease/contract";
import type { Cause } from "./faults.js";
import { cause } from "./faults.js";

export const isCalledByCode = ({ caller }: Block) => Boolean(Object(caller).tool_id);

/** Counts, from a reply's blocks, how often the provider has called the model for it. */
export class InnerCallLimit {
  #calls = 0;
  #isBetweenCalls = true;

  constructor(private readonly most: number) {}

  /** Returns a cause if the block would make the provider call the model once too often. */
  add(block: Block): Cause | undefined {
    // What the provider's code calls comes back to that code, and not to the model.
    if (isCalledByCode(block)) return undefined;
    if (this.#isBetweenCalls && !isServerResult(block)) this.#calls++;
    this.#isBetweenCalls = isServerResult(block);
    if (!isServerCall(block) || this.#calls < this.most) return undefined;
    const what = `The model went on calling server tools after the ${this.most} inner calls that max_uses had reserved, so the reply was broken off to keep the budget.`;
    return cause(
      "over-budget",
      "inner_calls",
      `${what} allowed_callers: ["direct"] keeps search and fetch from running code.`,
    );
  }
}
