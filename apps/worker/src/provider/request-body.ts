import type { Block, Message, ServerTool } from "@runlease/contract";
import { isThinking } from "@runlease/contract";
import type { CachePlan, Prompt } from "@runlease/core/agent";

/**
 * How an endpoint takes cache marks. `top-level` is the request's own `cache_control`, which marks its last
 * block. Bedrock refuses that, so with `blocks` every mark is on a block.
 */
export type MarkStyle = "top-level" | "blocks" | "none";

const MARK = { type: "ephemeral" };
const NO_CACHE: CachePlan = { setup: false, openingBlocks: 0, tail: false };
/** From a mark, the provider looks back only this far for an earlier entry. */
const LOOKBACK_BLOCKS = 20;

const marked = <Part extends object>(parts: Part[], at = parts.length - 1) =>
  parts.map((part, index) => (index === at ? { ...part, cache_control: MARK } : part));

function markedMessages(given: Message[], { openingBlocks, tail }: CachePlan, style: MarkStyle): Message[] {
  const messages = [...given];
  const mark = (index: number, at?: number) => {
    const message = messages[index];
    const block: Block | undefined = message?.content.at(at ?? -1);
    if (message && block && !isThinking(block))
      messages[index] = { ...message, content: marked(message.content, at) };
  };
  if (openingBlocks > 0) mark(0, openingBlocks - 1);
  if (!tail) return messages;
  if (style === "blocks") mark(messages.length - 1);
  // After a turn of many calls, the last call's entry is out of the new mark's reach.
  const lastTurn = messages.findLastIndex(({ role }) => role === "assistant");
  const added = messages.slice(lastTurn).reduce((sum, { content }) => sum + content.length, 0);
  if (lastTurn > 0 && added >= LOOKBACK_BLOCKS) mark(lastTurn - 1);
  return messages;
}

const definitionOf = ({ label: _, maxConfidentiality: __, ...definition }: ServerTool) => definition;

/** With a tool search, the run's own tools are loaded only once the model has found them. */
function toolsOf({ tools, serverTools }: Prompt): object[] {
  if (!serverTools) return tools;
  const defers = serverTools.some(({ type }) => type.startsWith("tool_search"));
  return [
    ...(defers ? tools.map((tool) => ({ ...tool, defer_loading: true })) : tools),
    ...serverTools.map(definitionOf),
  ];
}

export const headersOf = ({ options }: Prompt) =>
  options?.betas?.length ? { "anthropic-beta": options.betas.join() } : undefined;

/** A prompt in the Messages API's form, with at most four cache marks. Fields that are undefined are not sent. */
export function promptBody(prompt: Prompt, style: MarkStyle) {
  const { model, system, effort, outputSchema: schema, options, forbidsTools } = prompt;
  const tools = toolsOf(prompt);
  const toolChoice = forbidsTools ? { type: "none" } : options?.tool_choice;
  const cache = (style !== "none" && prompt.cache) || NO_CACHE;
  const hasSystem = /\S/.test(system);
  return {
    model,
    system: !hasSystem ? undefined : cache.setup ? marked([{ type: "text", text: system }]) : system,
    tools: tools.length === 0 ? undefined : cache.setup && !hasSystem ? marked(tools) : tools,
    messages: markedMessages(prompt.messages, cache, style),
    output_config:
      effort || schema ? { effort, format: schema && { type: "json_schema", schema } } : undefined,
    cache_control: cache.tail && style === "top-level" ? MARK : undefined,
    tool_choice: tools.length > 0 ? toolChoice : undefined,
    thinking: options?.thinking,
  };
}

/** Counting takes only the fields of the prompt. A call also has the config's other `providerOptions`. */
export function callBody(prompt: Prompt, style: MarkStyle, maxTokens: number) {
  const body = {
    max_tokens: maxTokens,
    stream: true as const,
    container: prompt.container,
    ...promptBody(prompt, style),
  };
  return prompt.options ? { ...prompt.options, betas: undefined, ...body } : body;
}
