import type { AgentState } from "../journal/agent-state.js";
import { answerText } from "../journal/answer.js";
import { checkAnswer, isTextSchema, parseAnswer, wantsString } from "../schema/result.js";
import type { Activation } from "./activation.js";
import type { Checker, ClaimedRun } from "./ports.js";
export interface Judgement {
  faults: string[];
  /** By which the answer was read. */
  rule?: "whole";
}

/**
 * What the result schema says of the last reply, or undefined if `check` gives up.
 * JSON may follow other talk, so its last block is tried first. Text would be valid with its start missing.
 */
export async function judgeAnswer(
  state: AgentState,
  { request: { resultSchema }, form }: Pick<ClaimedRun, "request" | "form">,
  check: Checker["check"],
): Promise<Judgement | undefined> {
  const judge = async (text: string, rule?: "whole") => {
    const answer = checkAnswer(text, resultSchema);
    const faults = !answer.ok
      ? answer.faults
      : isTextSchema(resultSchema)
        ? []
        : await check(resultSchema, answer.value);
    return faults && { faults, rule };
  };
  const [last, whole] = [answerText(state), answerText(state, "whole")];
  if (form === 1 || last === whole) return judge(last);
  if (!wantsString(resultSchema)) {
    const judgement = await judge(last);
    if (!judgement?.faults.length || !parseAnswer(whole, resultSchema).ok) return judgement;
  }
  return judge(whole, "whole");
}

/** Undefined if the check is a slow one, and as many runs as may are waiting for those already. */
export async function judge({
  state,
  run,
  host: { checker },
  journal,
}: Activation): Promise<Judgement | undefined> {
  const quick = await judgeAnswer(state, run, (schema, value) => checker.check(schema, value));
  const release = !quick && checker.slowShare.take();
  if (!release) return quick;
  try {
    return await judgeAnswer(state, run, (schema, value) => checker.checkSlowly(schema, value));
  } finally {
    release();
    journal.offer(checker.slowShare.name);
  }
}
