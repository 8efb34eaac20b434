import { isThinking } from "@runlease/contract";
import { isLinked, mediaIn, noteFor, replaceMedia } from "../journal/media.js";
import { providerSchema } from "../schema/relax.js";
import type { PromptSize } from "../usage/call-plan.js";
import { PROMPT_TOKENS, sizeOfMessages, sizeOfText, totalSize } from "../usage/call-plan.js";
import type { Activation } from "./activation.js";
import type { Prompt } from "./model.js";

export function promptOf({ run, state, setup, host, context }: Activation): Prompt {
  const { request } = run;
  return {
    model: state.model ?? host.defaultModel,
    system: request.system ?? setup.system,
    tools: setup.tools,
    messages: context.messagesAt(state),
    effort: request.effort,
    outputSchema: state.noOutputSchema ? undefined : providerSchema(request.resultSchema),
  };
}

/** The provider counts no prompt that has a file by URL, so those are taken out, and bounded by their kind. */
export function countable(prompt: Prompt): { prompt: Prompt; uncounted: PromptSize } {
  const linked = prompt.messages.flatMap(({ content }) => mediaIn(content).filter(isLinked));
  if (linked.length === 0) return { prompt, uncounted: totalSize([]) };
  // The thinking would no longer match what it is bound to.
  const thinking = prompt.messages.flatMap(({ content }) => content.filter(isThinking));
  const messages = prompt.messages.map(({ role, content }) =>
    replaceMedia({ role, content: content.filter((block) => !isThinking(block)) }, (media) =>
      isLinked(media) ? noteFor(media) : media,
    ),
  );
  return {
    prompt: { ...prompt, messages },
    uncounted: sizeOfMessages([{ role: "user", content: [...linked, ...thinking] }]),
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
