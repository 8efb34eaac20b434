import type { Block, importedMessageSchema, Message } from "@runlease/contract";
import { invalid, isJsonObject, isThinking, isToolUse, textBlock } from "@runlease/contract";
import type { z } from "zod";
import { resultBlock } from "./calls.js";

const isResult = (block: Block) => block.type === "tool_result";

/** We set the cache breakpoints, and the provider takes only four. */
function withoutBreakpoints({ cache_control: _, ...block }: Block): Block {
  if (!Array.isArray(block.content)) return block as Block;
  const content = block.content.map((part) =>
    isJsonObject(part) ? withoutBreakpoints(part as Block) : part,
  );
  return { ...block, content } as Block;
}

function blockProblem(block: Block, role: Message["role"], usedIds: Set<string>) {
  if (block.type === "text" && (typeof block.text !== "string" || block.text.trim() === ""))
    return "has blank text";
  if (isResult(block) && role !== "user") return "has a tool_result, which belongs in a user message";
  if (block.type !== "tool_use") return undefined;
  if (role !== "assistant") return "has a tool_use, which belongs in an assistant message";
  if (typeof block.id !== "string" || typeof block.name !== "string" || !isJsonObject(block.input)) {
    return "has a tool_use without its id, name or input";
  }
  return usedIds.size === usedIds.add(block.id).size ? `repeats the tool_use id "${block.id}"` : undefined;
}

/**
 * Checks a conversation against the provider's rules, and splits it where the user speaks, so that its oldest
 * parts can be dropped one by one. Thinking is left out, since it is bound to a prompt that we cannot repeat.
 */
export function importedExchanges(imported: z.output<typeof importedMessageSchema>[]): Message[][] {
  const exchanges: Message[][] = [];
  const usedIds = new Set<string>();
  let open: string[] = [];
  for (const [index, { role, content: given }] of imported.entries()) {
    const refuse = (why: string) => invalid(`messages[${index}] ${why}.`);
    const content: Block[] =
      typeof given === "string"
        ? [textBlock(given)]
        : given.filter((block) => !isThinking(block)).map(withoutBreakpoints);
    if (content.length === 0) continue;
    if (exchanges.length === 0 && role !== "user")
      throw refuse("must be a user message, since it is the first");
    const problem = content.map((block) => blockProblem(block, role, usedIds)).find(Boolean);
    if (problem) throw refuse(problem);

    const answered = content.slice(0, open.length).filter(isResult);
    const missing = open.find((id) => !answered.some((block) => block.tool_use_id === id));
    if (missing) throw refuse(`must begin with a tool_result for "${missing}"`);
    if (content.filter(isResult).length > open.length)
      throw refuse("has a tool_result that answers no tool_use");

    if (role === "user" && open.length === 0) exchanges.push([]);
    exchanges.at(-1)?.push({ role, content });
    open = content.filter(isToolUse).map((block) => block.id);
  }
  if (exchanges.length === 0) throw invalid("messages: they hold only thinking, which is not imported.");
  const content = "The conversation was imported without this call's result.";
  const dangling = open.map((callId) => resultBlock({ callId, content, isError: true }));
  if (dangling.length > 0) exchanges.at(-1)?.push({ role: "user", content: dangling });
  return exchanges;
}
