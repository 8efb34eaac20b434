import type { CallList, Message } from "@runlease/contract";
import { isServerCall, isToolUse, shorten } from "@runlease/contract";

const MAX_ARGUMENT_CHARS = 1000;
const RANDOM_ID_CHARS = 20;
const MAX_SHORT_IDS = 10_000;

/** The calls in these messages, each with its arguments, and marked if its result was an error. */
export function callsIn(messages: Message[], maxChars: number): CallList {
  const blocks = messages.flatMap(({ content }) => content);
  const failed = new Set(blocks.filter((block) => block.is_error).map((result) => result.tool_use_id));
  const argumentChars = Math.min(MAX_ARGUMENT_CHARS, Math.ceil(maxChars / 4));
  const calls = blocks.flatMap((block) => {
    if (!isToolUse(block) && !isServerCall(block)) return [];
    const args = shorten(JSON.stringify(block.input), argumentChars);
    return { name: block.name, rest: failed.has(block.id) ? `${args} (its result was an error)` : args };
  });
  const shortIds = blocks.filter(isToolUse).flatMap(({ id }) => (id.length < RANDOM_ID_CHARS ? id : []));
  return { calls, omitted: [], shortIds };
}

/**
 * The lists as one of at most `maxChars`. The oldest call of whichever tool has the most goes first, so that one
 * refund outlasts a thousand lookups. What goes is still counted.
 */
export function joinCalls(lists: CallList[], maxChars: number): CallList {
  const omitted = new Map<string, number>();
  const omit = (name: string, count: number) => omitted.set(name, (omitted.get(name) ?? 0) + count);
  for (const [name, count] of lists.flatMap((list) => list.omitted)) omit(name, count);

  const all = lists.flatMap(({ calls }) => calls);
  const byTool = new Map(all.map(({ name }): [string, CallList["calls"]] => [name, []]));
  for (const call of all.toReversed()) byTool.get(call.name)?.push(call);
  const charsOf = ({ name, rest }: CallList["calls"][number]) => name.length + rest.length + 2;
  const kept = new Set(all);
  for (let chars = all.reduce((sum, call) => sum + charsOf(call), 0); chars > maxChars; ) {
    const oldest = [...byTool.values()]
      .reduce((most, calls) => (calls.length > most.length ? calls : most))
      .pop();
    if (!oldest) break;
    kept.delete(oldest);
    omit(oldest.name, 1);
    chars -= charsOf(oldest);
  }
  const shortIds = lists.flatMap((list) => list.shortIds).slice(-MAX_SHORT_IDS);
  return { calls: [...kept], omitted: [...omitted], shortIds };
}
