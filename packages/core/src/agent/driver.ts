import type { StepResult } from "./activation.js";
import { Activation } from "./activation.js";
import { takeBatchReply } from "./batch-turn.js";
import { begin } from "./begin.js";
import { callModel } from "./call-model.js";
import { readInbox } from "./inbox.js";
import { judge } from "./judge.js";
import { limitError, nextStep } from "./next-step.js";
import type { AgentHost, ClaimedRun, Exit, Lease, Lookups } from "./ports.js";
import { runTools } from "./run-tools.js";

/** A step can be turned back by the inbox, or cut short by a drain. The next one then moves the run on. */
const MAX_IDLE_STEPS = 3;
const NO_PROGRESS = `The run was stopped because ${MAX_IDLE_STEPS} steps in a row changed nothing. Its journal shows the last reply.`;

/** Changes whenever a run moves on. An intent does not count: writing the same one again is a loop. */
function progressOf({ state, journal, models }: Activation): string {
  const settled = state.calls.filter(
    (call) => call.result || call.awaits || (call.childRef && !call.inheritedChild),
  );
  return `${state.turns} ${state.messages.length} ${settled.length} ${journal.events} ${models.passed}`;
}

async function complete(agent: Activation, answer: "whole" | undefined): StepResult {
  const { label, citations } = agent.state;
  if (!(await agent.admits(label))) {
    return agent.fail(
      "REFUSED",
      "The result's confidentiality no longer fits the space's maxConfidentiality.",
    );
  }
  return agent.finish({ type: "end", answer, label: label.length > 0 ? label : undefined, citations });
}

async function advance(agent: Activation): StepResult {
  const { run, lease, clock, journal } = agent;
  if (!lease.isLive()) return { kind: "lost" };
  // It is first in the inbox, and has been paid for even if the run is to stop.
  if (journal.nextInboxItem?.type === "reply") return takeBatchReply(agent, journal.nextInboxItem);
  // The children of a run that is being stopped are stopped with it, and that is not their result.
  if (!lease.signal.aborted) await readInbox(agent);

  let step = nextStep(agent.state, run);
  if (step.type === "judge") {
    const judgement = await judge(agent);
    if (!judgement) return agent.waitFor("capacity", agent.host.checker.slowShare.name);
    step = nextStep(agent.state, run, judgement);
  }
  if (step.type === "fail") return agent.fail(step.errorCode, step.error);
  if (step.type === "complete" && !journal.nextInboxItem) return complete(agent, step.answer);
  if (clock.isSpent) return agent.fail("LIMIT_REACHED", limitError(run.limits, "maxWorkingMs"));
  // If the run is to stop, the script ends it instead of handing it back.
  if (lease.windDown.aborted) return agent.handBack();
  if (step.type === "call") return callModel(agent);
  if (step.type === "tools") return runTools(agent);
  if (step.type === "repair") journal.append(step);
  return undefined;
}

/** Works on a claimed run until it ends, parks, is handed back, or the lease is lost. */
export async function drive(run: ClaimedRun, lease: Lease, lookups: Lookups, host: AgentHost): Promise<Exit> {
  const agent = new Activation(run, lease, lookups, host);
  agent.clock.start();
  try {
    let exit = await begin(agent);
    for (let idleSteps = 0; !exit; ) {
      const before = progressOf(agent);
      exit = await (idleSteps < MAX_IDLE_STEPS
        ? advance(agent)
        : agent.fail("PROVIDER_FAILURE", NO_PROGRESS));
      idleSteps = progressOf(agent) === before ? idleSteps + 1 : 0;
    }
    return exit;
  } catch (error) {
    // What was learnt before the fault is not to be paid for again.
    await agent.journal.commit();
    throw error;
  } finally {
    agent.clock.stop();
  }
}
