import { inThread } from "../journal/transcript.js";
import { providerSchema } from "../policy/relax.js";
import { PROMPT_TOKENS, type PromptSize, sizeOfMessages, sizeOfText, totalSize } from "../usage/call-plan.js";
import type { Activation } from "./activation.js";
import type { Prompt } from "./model.js";

export function promptOf({ run: { request }, state, setup, preamble, host }: Activation): Prompt {
  const thread = state.history?.thread;
  return {
    model: state.model ?? host.defaultModel,
    system: request.system ?? setup.system,
    tools: setup.tools,
    messages: [...preamble, ...state.messages.map((message) => inThread(message, thread))],
    effort: request.effort,
    outputSchema: state.noOutputSchema ? undefined : providerSchema(request.resultSchema),
  };
}

/** The whole prompt, and the part of it that is new. After the first turn, only that part is measured. */
export function sizeOf({ state }: Activation, prompt: Prompt): { whole: PromptSize; added: PromptSize } {
  if (state.counted) {
    const { tokens, messages } = state.counted;
    const added = totalSize([sizeOfText(""), sizeOfMessages(state.messages.slice(messages))]);
    return { whole: totalSize([{ most: tokens, likely: tokens }, added]), added };
  }
  const { system, tools, outputSchema, messages } = prompt;
  const whole = totalSize([
    { most: tools.length > 0 || outputSchema ? PROMPT_TOKENS : 0, likely: 0 },
    sizeOfText(system),
    sizeOfText(JSON.stringify([tools, outputSchema])),
    sizeOfMessages(messages),
  ]);
  return { whole, added: whole };
}
