import { formOf } from "@runlease/contract";
import type { Child } from "../../agent/ports.js";
import type { Store } from "../../redis/store.js";
import { toNanoUsd } from "../../usage/cost.js";
import { withAgent } from "../runs/agent-runs.js";
import type { NewRun, Origin } from "../runs/new-run.js";
import { newRun, succeeding } from "../runs/new-run.js";
import { findRun, WHOLE_RUN } from "../runs/read-runs.js";
import type { RunParts } from "../runs/record-of.js";
import { promptSetup } from "../runs/stored-setup.js";
import { submitterTrace } from "../runs/traceparent.js";

/** The fields by which a sub-agent's own budget is kept beside its root's. */
function capsOf({ agent, treeBudget }: Child): Origin {
  if (!treeBudget) return {};
  const { maxTotalTokens: capTokens, maxCostUsd } = agent?.limits ?? {};
  return { underCap: 1, capTokens, capCost: maxCostUsd === undefined ? undefined : toNanoUsd(maxCostUsd) };
}

/** The run that a parent's write is to create. */
export async function childRun(
  store: Store,
  parent: Pick<RunParts, "runRef" | "fields">,
  child: Child,
): Promise<NewRun> {
  const { inheritedLabel, inheritedDoubts, treeBudget, takesCurrentTools, agent, system, options, retryOf } =
    child;
  const { depth = 0, trace, source, rootAgent, pool } = parent.fields;
  const origin = {
    parent: parent.runRef,
    depth: depth + 1,
    trace: submitterTrace() ?? trace,
    source,
    rootAgent,
    ...capsOf(child),
  };
  const extra = {
    inheritedLabel: inheritedLabel.length > 0 ? inheritedLabel : undefined,
    inheritedDoubts,
    treeBudget,
    takesCurrentTools,
    options,
    fork: child.fork,
  };
  const plain = {
    ...newRun(child.request, origin, extra),
    form: formOf(pool),
    setup: system ? promptSetup(system) : undefined,
  };
  const run = agent ? withAgent(plain, agent) : plain;
  const old = retryOf && (await findRun(store, retryOf, WHOLE_RUN));
  // Starting afresh would repeat its tools. The next attempt finds that the child is gone.
  if (retryOf && !old) throw new Error("The child to go on from has just been deleted");
  return old ? succeeding(old, run) : run;
}
