import type { OnCrash, RunRequest } from "runlease";
import type { Dice } from "./dice.js";

export const MODEL = "claude-sonnet-5-6";
export const PRICES = { input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 };

/** One space lets few runs in at once, and one has too little money for its runs. */
export const NARROW_SPACE = "narrow";
export const CAPPED_SPACE = "capped";

export const TOOLS: { name: string; onCrash: OnCrash; needsApproval?: boolean }[] = [
  { name: "lookup", onCrash: "retry" },
  { name: "refund", onCrash: "ask" },
  { name: "notify", onCrash: "report" },
  { name: "payout", onCrash: "ask", needsApproval: true },
];

const ALL_TOOLS = [...TOOLS.map(({ name }) => name), "spawn_agent"];

/** The calls of each turn before the answer. `>kind` spawns a child. */
const PLANS: Record<string, string[][]> = {
  plain: [],
  tools: [["lookup", "refund", "notify"], ["refund"]],
  approval: [["payout", "lookup"]],
  child: [["refund", "notify"]],
  family: [[">child", ">plain", "refund"]],
  dynasty: [[">family", ">approval"]],
  // It would go on for longer than any of the budgets allows.
  spender: Array.from({ length: 20 }, () => ["lookup"]),
  spenders: [[">spender", ">spender", ">spender"]],
};

const SHARES = { plain: 25, tools: 40, approval: 15, family: 10, dynasty: 3, spender: 4, spenders: 3 };
const KINDS = Object.entries(SHARES).flatMap(([kind, share]) => Array<string>(share).fill(kind));

const kindOf = (run: string) => run.replace(/^.*\//, "").replace(/-\d+$/, "");
export const isSpender = (run: string) => kindOf(run) === "spender";

/** What the model asks for in this turn of a run. Nothing means that it answers. */
export const plannedCalls = (run: string, turn: number) =>
  (PLANS[kindOf(run)][turn - 1] ?? []).map((step, index) =>
    step.startsWith(">")
      ? { tool: "spawn_agent", child: `${run}/${step.slice(1)}-${index}` }
      : { tool: step, child: undefined },
  );

export function requestFor(dice: Dice, index: number): RunRequest {
  const kind = dice.pick(`kind ${index}`, KINDS);
  const task = `${kind}-${index}`;
  // Enough attempts that bad luck alone fails no run.
  const limits = { maxAttempts: 20, maxOutputTokens: 500 };
  const priority = dice.pick(`priority ${index}`, ["high", "normal", "low"] as const);
  if (kind.startsWith("spender")) {
    const maxTotalTokens = dice.between(`budget ${index}`, 2000, 5000);
    const budget = index % 2 ? { maxTotalTokens } : { maxCostUsd: (maxTotalTokens * 4) / 1e6 };
    return { task, tools: ALL_TOOLS, priority, limits: { ...limits, ...budget } };
  }
  const space = [NARROW_SPACE, CAPPED_SPACE][dice.between(`space ${index}`, 0, 19)] ?? "default";
  return { task, tools: ALL_TOOLS, priority, limits, space };
}
