import { setTimeout as sleep } from "node:timers/promises";
import type { Approval, Client, Decision, RunRequest } from "runlease";
import type { Dice } from "./dice.js";
import type { Observed } from "./evidence.js";

const CANCEL_CHANCE = 0.04;
const IGNORE_CHANCE = 0.05;

/** Asks again after a 503, as a careful caller does. */
export async function insist<Reply>(ask: () => Promise<Reply>): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error: any) {
      if (error.code !== "UNAVAILABLE" || tries >= 100) throw error;
      await sleep(100);
    }
  }
}

/** Those who submit, cancel and decide, with their own notes of what they did. */
export function people(client: Client, dice: Dice) {
  const notes: Pick<Observed, "submissions" | "cancels" | "approvals"> = {
    submissions: [],
    cancels: [],
    approvals: [],
  };

  async function submit(request: RunRequest) {
    const run = request.task;
    const { runRef } = await insist(() => client.submit<any>(request));
    notes.submissions.push({ run, runRef, limits: request.limits ?? {} });
    if (dice.unit(`cancel ${run}`) >= CANCEL_CHANCE) return;
    await sleep(dice.between(`cancel after ${run}`, 0, 1000));
    const { cancelRequestedAt } = await insist(() => client.cancel(runRef));
    notes.cancels.push({ run, wasLive: cancelRequestedAt !== undefined });
  }

  async function decide({ runRef, task, callId, kind, requestedAt }: Approval) {
    const choices = kind === "approval" ? ["approve", "approve", "deny"] : ["approve", "deny", "resolve"];
    const decision = dice.pick(`decide ${task} ${kind}`, choices) as Decision["decision"];
    if (decision === "approve") notes.approvals.push({ callId, kind, requestedAt });
    const result = decision === "resolve" ? "It had gone through." : undefined;
    // One that does not get through is still pending next time.
    await client.decide(runRef, callId, { decision, result, requestedAt }).catch((error) => {
      if (!["UNAVAILABLE", "CONFLICT"].includes(error.code)) throw error;
    });
  }

  /** Answers what is pending, except for the few that nobody ever answers. Returns how many. */
  async function answer() {
    const pending: Approval[] = [];
    let cursor: string | undefined;
    do {
      const page = await insist(() => client.approvals({ limit: 200, cursor }));
      pending.push(...page.approvals.filter(({ task }) => dice.unit(`ignore ${task}`) >= IGNORE_CHANCE));
      cursor = page.nextCursor;
    } while (cursor);
    await Promise.all(pending.map(decide));
    return pending.length;
  }

  return { notes, submit, answer };
}
