import { isThinking } from "@runlease/contract";
import type { AgentState } from "../journal/agent-state.js";
import { isLinked, mediaIn, noteFor, replaceMedia } from "../journal/media.js";
import { providerSchema } from "../schema/relax.js";
import type { PromptSize } from "../usage/call-plan.js";
import { PROMPT_TOKENS, sizeOfMessages, sizeOfText, totalSize } from "../usage/call-plan.js";
import type { Activation } from "./activation.js";
import type { Prompt } from "./model.js";
import { offeredServerTools } from "./server-tools.js";

/** What the provider adds to a prompt to explain one of its own tools. */
const SERVER_TOOL_TOKENS = 10_000;

export function promptOf(agent: Activation, model: string): Prompt {
  const { run, state, setup, context, options } = agent;
  const { request } = run;
  const messages = context.messagesAt(state);
  const serverTools = offeredServerTools(agent);
  // The provider cannot both cite documents and hold its output to a schema. The result is checked all the same.
  const cites = context.hasCitations || serverTools.some(({ citations }) => Object(citations).enabled);
  const container = state.container === undefined ? context.earlier.container : state.container;
  return {
    model,
    system: request.system ?? setup.system,
    tools: setup.tools,
    messages,
    effort: request.effort,
    outputSchema: state.noOutputSchema || cites ? undefined : providerSchema(request.resultSchema),
    serverTools: serverTools.length > 0 ? serverTools : undefined,
    container: (serverTools.length > 0 && container) || undefined,
    options: options.providerOptions,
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

/** Of all but the messages. */
export function sizeOfSetup({ system, tools, outputSchema, serverTools = [] }: Prompt): PromptSize {
  return totalSize([
    { most: tools.length > 0 || outputSchema ? PROMPT_TOKENS : 0, likely: 0 },
    { most: serverTools.length * SERVER_TOOL_TOKENS, likely: 0 },
    sizeOfText(system),
    sizeOfText(JSON.stringify([tools, outputSchema])),
  ]);
}

export const sizeOfPrompt = (prompt: Prompt) =>
  totalSize([sizeOfSetup(prompt), sizeOfMessages(prompt.messages)]);

/** The whole prompt, and the part of it that is new. After the first turn, only that part is measured. */
export function sizeOf({ state }: Activation, prompt: Prompt): { whole: PromptSize; added: PromptSize } {
  if (state.counted) {
    const { tokens, messages } = state.counted;
    const added = totalSize([sizeOfText(""), sizeOfMessages(state.messages.slice(messages))]);
    // The provider may have counted a prompt without the definitions of tools that it has loaded since.
    const unloaded = { most: prompt.serverTools ? sizeOfSetup(prompt).most : 0, likely: 0 };
    return { whole: totalSize([{ most: tokens, likely: tokens }, added, unloaded]), added };
  }
  const whole = sizeOfPrompt(prompt);
  return { whole, added: whole };
}

/** The best guess at the tokens of the run's next prompt. */
export function estimatedTokens(
  { estimated, counted, messages, overflow }: AgentState,
  prompt: Prompt,
): number {
  const since = (size: NonNullable<typeof counted>) =>
    size.tokens + sizeOfMessages(messages.slice(size.messages)).likely;
  const guess = estimated ? since(estimated) : sizeOfPrompt(prompt).likely;
  return counted && counted !== estimated && !overflow ? Math.min(guess, since(counted)) : guess;
}
