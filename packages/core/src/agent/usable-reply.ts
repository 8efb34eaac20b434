import type { Block, Json, Mend } from "@runlease/contract";
import { isJsonObject, isThinking, isToolUse } from "@runlease/contract";
import type { ModelReply } from "./model.js";

const CALL_ID = /^[\w-]{1,128}$/;
/** The provider's own tools, whose blocks go back as they came. */
const SERVER_BLOCK = /^(server_tool_use|mcp_tool_use|\w+_tool_result|container_upload|compaction|fallback)$/;

export interface UsableReply {
  content: Block[];
  stopReason: string;
  mended?: Mend[];
  unknownBlocks?: Json[];
  /** Calls that must not run, each with what the model is to be told. */
  unreadable: [callId: string, problem: string][];
}

/** JSON.stringify escapes only unpaired surrogates, which the provider would refuse to take back. */
function wellFormed(value: Json): Json {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.toWellFormed(), wellFormed(item)]),
  );
}

const isWellFormed = (value: Json | undefined) =>
  typeof value === "string" ? value.isWellFormed() : !/\\ud[89a-f]/.test(JSON.stringify(value ?? null));

function isKnown(block: Block) {
  if (block.type === "text") return typeof block.text === "string";
  return isToolUse(block) || isThinking(block) || SERVER_BLOCK.test(block.type);
}

/**
 * A reply as it can be journalled and sent back. Results, decisions and children all find their call by its id,
 * so an id that is missing, odd or among the `earlier` ones is replaced by one that starts with `idPrefix`.
 */
export function usableReply(reply: ModelReply, earlier: ReadonlySet<unknown>, idPrefix: string): UsableReply {
  const mended = new Set(reply.mended);
  const unknownBlocks = reply.content.filter((block) => !isKnown(block));
  if (unknownBlocks.length > 0) mended.add("unknown-block");
  const hasCalls = reply.content.some(isToolUse);
  const taken = new Set<string>();
  const isFree = (id: string) => id !== "" && !earlier.has(id) && !taken.has(id);
  const unreadable: UsableReply["unreadable"] = [];

  function usableCall(call: Block, index: number): Block {
    let id = typeof call.id === "string" && CALL_ID.test(call.id) ? call.id : "";
    for (let tries = 0; !isFree(id); tries++) id = `${idPrefix}_${index}${"_".repeat(tries)}`;
    taken.add(id);
    const name = typeof call.name === "string" && call.name.trim() ? call.name : "unnamed_tool";
    const problem =
      reply.unreadable?.get(index) ??
      (isJsonObject(call.input ?? {}) ? undefined : "They must be a JSON object.");
    if (id !== call.id) mended.add("call-id");
    if (name !== call.name) mended.add("call-name");
    if (problem) {
      mended.add("arguments");
      unreadable.push([id, problem]);
    }
    return { ...call, id, name, input: problem ? {} : (call.input ?? {}) };
  }

  const content: Block[] = [];
  for (const [index, given] of reply.content.entries()) {
    if (!isKnown(given)) continue;
    const block = Object.values(given).every(isWellFormed) ? given : (wellFormed(given) as Block);
    if (block !== given && JSON.stringify(block) !== JSON.stringify(given)) mended.add("text");
    content.push(isToolUse(block) ? usableCall(block, index) : block);
  }

  // Gateways often end a turn of calls as they do an answer. Neither reason says that anything was cut.
  const isMislabelled = hasCalls && (reply.stopReason === "end_turn" || reply.stopReason === "stop_sequence");
  if (isMislabelled) mended.add("stop-reason");
  return {
    content,
    stopReason: isMislabelled ? "tool_use" : reply.stopReason,
    mended: mended.size > 0 ? [...mended] : undefined,
    unknownBlocks: unknownBlocks.length > 0 ? unknownBlocks : undefined,
    unreadable,
  };
}
