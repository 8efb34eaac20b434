import type { Overview, RunRecord, Space, WaitingKind } from "@runlease/contract";
import { usdText } from "@runlease/contract";
import { countText, plural, untilText } from "./format.js";

export const WAITING_LABELS: Record<WaitingKind, string> = {
  approval: "Needs approval",
  "tool-outcome": "Outcome unknown",
  answer: "Needs an answer",
  result: "Waiting for a result",
  timer: "Sleeping",
  batch: "In a batch",
  children: "Waiting for children",
  retry: "Waiting to retry",
  provider: "Waiting for provider",
  budget: "Waiting for budget",
  space: "Held by its space",
  session: "Waiting its turn",
  worker: "Needs a worker",
  capacity: "Waiting for capacity",
};

export interface Explanation {
  why: string;
  whatToDo: string;
  /** It will not go on by itself. */
  needsPerson?: boolean;
}

/** What is known beyond the record. A key that is limited to some spaces cannot read the fleet. */
export interface Surroundings {
  nowMs: number;
  space?: Space;
  fleet?: Pick<Overview, "now" | "workers" | "pools" | "gates">;
}

/** Why a pool's runnable runs cannot start, if it is more than that its slots are full. */
export function explainPool(pool: string, workers: Overview["workers"]): Explanation | undefined {
  const own = workers.filter((worker) => worker.pool === pool && worker.status !== "draining");
  if (own.some(({ status }) => status === "ready")) return undefined;
  if (own.length === 0) {
    const whatToDo = `Start one with: runlease worker${pool === "default" ? "" : ` --pool ${pool}`}`;
    return { why: `No worker serves the pool “${pool}”.`, whatToDo, needsPerson: true };
  }
  return {
    why: `No worker of the pool “${pool}” is ready. ${own[0]?.reason ?? ""}`.trim(),
    whatToDo: "Mend the cause. The workers keep checking, and resume by themselves.",
    needsPerson: true,
  };
}

/** Why calls to a model wait in their slots, if any do. */
export function explainGate(gate: Overview["gates"][number], nowMs: number): Explanation | undefined {
  const { model, pausedUntil, cause, waiting } = gate;
  if (!pausedUntil && waiting === 0) return undefined;
  const held = `Calls to ${model} are ${pausedUntil ? "paused" : "being paced"}, with ${countText(waiting)} held`;
  const because = {
    throttled: "the provider’s rate limit was reached",
    overloaded: "the provider is overloaded",
    none: "the fleet keeps within the provider’s quota",
  }[cause ?? "none"];
  const resume = pausedUntil ? `They resume ${untilText(pausedUntil, nowMs)}` : "They go on by themselves";
  const remedy = cause === "overloaded" ? "" : " More workers will not help; a higher quota will.";
  return { why: `${held}: ${because}.`, whatToDo: `${resume}, and no attempt is spent.${remedy}` };
}

function explainQueue({ pool }: RunRecord, { fleet }: Surroundings): Explanation {
  const trouble = fleet && explainPool(pool, fleet.workers);
  const runnable = fleet?.pools.find((load) => load.pool === pool)?.runnable ?? 0;
  const others = runnable > 1 ? `, with ${plural(runnable - 1, "other run")}` : "";
  return (
    trouble ?? {
      why: `It is in line for a free slot in the pool “${pool}”${others}.`,
      whatToDo: "If the line moves too slowly, start more workers or raise their --concurrency.",
    }
  );
}

function explainSpace({ space: name }: RunRecord, { space }: Surroundings): Explanation {
  const settings = "the space’s settings (runlease spaces)";
  if (space?.paused) {
    return {
      why: `The space “${name}” is paused.`,
      whatToDo: `Resume it in ${settings}.`,
      needsPerson: true,
    };
  }
  const most = space?.maxConcurrent;
  return {
    why:
      most === undefined
        ? `The space “${name}” is paused, or runs as many at once as it may.`
        : `The space “${name}” may run ${countText(most)} at once, and has no room.`,
    whatToDo: `It starts when there is room. To make some, raise maxConcurrent in ${settings}.`,
    needsPerson: most === 0,
  };
}

function explainBudget(run: RunRecord, { space, nowMs }: Surroundings): Explanation {
  const until = run.waitingFor?.until;
  if (!until && run.group) {
    return {
      why: `Its budget, or the cap of its group “${run.group}”, has no room for its next call.`,
      whatToDo:
        "It goes on as other calls settle. If the group’s cap is spent, raise it with: runlease groups put",
    };
  }
  if (!until) {
    return {
      why: "Other calls in flight have reserved the rest of its budget.",
      whatToDo: "Nothing. It goes on as they settle.",
    };
  }
  const cap = space?.maxCostUsdPerDay;
  const spent =
    space && cap !== undefined ? ` (${usdText(space.spentTodayUsd)} of ${usdText(cap)} is spent)` : "";
  return {
    why: `What is left of today’s budget for the space “${run.space}” does not cover its next call${spent}.`,
    whatToDo: `It goes on at midnight UTC, ${untilText(until, nowMs)}, or at once if you raise the space’s maxCostUsdPerDay.`,
  };
}

const EXPLAIN: Record<WaitingKind, (run: RunRecord, around: Surroundings) => Explanation> = {
  batch: () => ({
    why: "Its next turn is in a provider batch, at half the price. Most end within an hour, and all within a day.",
    whatToDo: "Nothing. To have it sooner, submit the same request in the live lane.",
  }),
  approval: ({ waitingFor }) => ({
    why: waitingFor?.calls?.some((call) => call.idempotencyKey)
      ? "The model asks again for a call that may already have had its effect."
      : "The model asked for a tool that needs a person’s approval. The call has not run.",
    whatToDo: "Approve or deny it. The run holds no worker while it waits.",
    needsPerson: true,
  }),
  "tool-outcome": () => ({
    why: "A tool call was interrupted, and may or may not have had its effect.",
    whatToDo:
      "Look in the system that the tool acts on. If it happened, give its result. If not, run it again.",
    needsPerson: true,
  }),
  answer: () => ({
    why: "The model has asked a question.",
    whatToDo: "Answer it, or decline. The run holds no worker while it waits.",
    needsPerson: true,
  }),
  result: ({ waitingFor }, { nowMs }) => ({
    why: `Work that it started with ${waitingFor?.tools?.join(", ")} has not reported back.`,
    whatToDo: `It goes on when the system that does that work sends its result${waitingFor?.until ? `, or times out ${untilText(waitingFor.until, nowMs)}` : ""}.`,
  }),
  timer: ({ waitingFor, startedAt }, { nowMs }) => ({
    why: startedAt ? "The model chose to sleep." : "It was submitted to start later.",
    whatToDo: `Nothing. It goes on ${waitingFor?.until ? untilText(waitingFor.until, nowMs) : "soon"}.`,
  }),
  children: () => ({
    why: "It has started child runs, and waits for them to finish.",
    whatToDo: "If it takes long, see under Children whether one of them is waiting too.",
  }),
  retry: ({ waitingFor }, { nowMs }) => ({
    why: `The last attempt failed. The next is due ${waitingFor?.until ? untilText(waitingFor.until, nowMs) : "soon"}.`,
    whatToDo: "Nothing yet. The cause is under Attempts, and finished turns are not paid for again.",
  }),
  provider: ({ pool, model }, { fleet, nowMs }) => {
    const gate = fleet?.gates.find((each) => each.model === model);
    return (
      (fleet && explainPool(pool, fleet.workers)) ??
      (gate && explainGate(gate, nowMs)) ?? {
        why: `The provider takes no more calls to ${model ?? "its model"} for now, so the run has given up its slot.`,
        whatToDo:
          "It goes on by itself, and no attempt is spent. If this lasts, check the quota, the API key and the credit.",
      }
    );
  },
  capacity: () => ({
    why: "It needs something that workers give only a few runs at once: a busy MCP server, the check of a slow schema, or the fetching of a large run.",
    whatToDo:
      "It goes on in its turn. If this lasts, look at the server, raise its maxConcurrent, or simplify the schema’s patterns.",
  }),
  budget: explainBudget,
  space: explainSpace,
  session: ({ sessionId }) => ({
    why: `An earlier run of the conversation “${sessionId}” has not finished, and they go one at a time.`,
    whatToDo: "Wait for that run, or cancel it. The conversation’s link under Details lists it.",
  }),
  worker: ({ pool, waitingFor }) => ({
    why: `No live worker of the pool “${pool}” has the tools that it needs: ${waitingFor?.tools?.join(", ")}.`,
    whatToDo: waitingFor?.tools?.some((tool) => tool.includes("@"))
      ? "Start a worker with that version, or move the run on with: runlease retry RUN --tool-versions current"
      : "Start a worker whose config has them. While only others run, it fails after a grace period.",
    needsPerson: true,
  }),
};

/** A list of workers from before the claim may lack one that has just started. */
const hasLostWorker = ({ claim, stateSince }: RunRecord, { fleet }: Surroundings) =>
  claim && fleet && fleet.now > stateSince && !fleet.workers.some(({ id }) => id === claim.runner);

/** Undefined for a run that is at work, or has ended. */
export function explainWait(run: RunRecord, around: Surroundings): Explanation | undefined {
  if (run.outcome) return undefined;
  if (hasLostWorker(run, around)) {
    return {
      why: `Its worker, ${run.claim?.runner}, is no longer live.`,
      whatToDo:
        "Another worker of the pool takes it over when the lease runs out. Make sure that one is running.",
    };
  }
  if (run.cancelRequestedAt) {
    return {
      why: "It has been asked to stop.",
      whatToDo: "It ends once its calls and children have stopped.",
    };
  }
  if (run.state !== "queued") {
    const gate = around.fleet?.gates.find(({ model }) => model === run.model);
    return gate && explainGate(gate, around.nowMs);
  }
  return run.waitingFor ? EXPLAIN[run.waitingFor.kind](run, around) : explainQueue(run, around);
}
