import type { Json, StandardSchema } from "@runlease/contract";
import { isJsonObject, messageOf, shorten } from "@runlease/contract";
import type { AgentTool, Checker, ToolCaller, ToolCheck } from "@runlease/core/agent";
import { faultsIfRoom, faultsIn } from "@runlease/core/agent";
import { placeOf } from "@runlease/core/logging";
import { hasPatterns, isCutShort, pinSchema, readArguments } from "@runlease/core/schema";
import type { Logger } from "pino";
import { z } from "zod";
import type { CheckedTool } from "../config/tool.js";
import { offeredSchema } from "../provider/tool-schema.js";
import { errorOutcome, valueOutcome } from "./output.js";
import { readToEnd } from "./streams.js";
import { supervise } from "./supervise.js";

export const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_CHECK_MS = 10_000;
const MAX_ISSUES = 8;

type Args = Record<string, unknown>;

const invalidArguments = (faults: string[]) => `Invalid arguments. ${faults.join(" ")}`;

const copy = <Value extends Json>(value: Value): Value => JSON.parse(JSON.stringify(value));

/** Throws when the arguments are invalid. */
async function parseBy(parser: StandardSchema, args: Json): Promise<Args> {
  const { value, issues } = await parser["~standard"].validate(args);
  if (!issues) return value as Args;
  const faults = [...issues].slice(0, MAX_ISSUES).map(({ path = [], message }) => {
    const keys = [...path].map((part) => (typeof part === "object" ? part.key : part));
    return shorten(`At ${z.core.toDotPath(keys) || "the top level"}: ${message}.`, 400);
  });
  throw new Error(invalidArguments(faults));
}

const copyOf = <Caller extends ToolCaller>(caller: Caller): Caller => ({
  ...caller,
  context: copy(caller.context),
});

/** Puts a tool's own code behind the agent's port, where nothing throws, hangs or grows without bound. */
export function toAgentTool(
  tool: CheckedTool,
  maxResultBytes: number,
  { log, checker }: { log: Logger; checker: Checker },
): AgentTool {
  const { name, description, inputSchema, needsApproval = false, timeoutMs = DEFAULT_TIMEOUT_MS } = tool;
  const { jsonSchema, parser, isAdvisory } = inputSchema;
  const checkMs = Math.min(timeoutMs, MAX_CHECK_MS);
  pinSchema(jsonSchema);
  const offered = offeredSchema(jsonSchema);
  // This copies them, which matters since the model's own are part of the history that is sent again.
  const read = (given: Json) => readArguments(jsonSchema, given, offered.originalNames);

  /** Arguments that `check` has passed. Checking them again would count against the tool's own time. */
  const passed = new WeakSet<object>();

  // A parser judges for itself, on this thread. So all its patterns are first tried where they can be stopped.
  const isChecked = !parser || hasPatterns(jsonSchema);
  const problemOf = (faults: string[]) =>
    faults.length > 0 && (!parser || isCutShort(faults)) ? invalidArguments(faults) : undefined;

  async function asksApproval(args: Args, caller: ToolCaller) {
    if (typeof needsApproval === "boolean") return needsApproval;
    const ending = await supervise(async () => needsApproval(args, copyOf(caller)), checkMs);
    if (ending.kind === "returned") return Boolean(ending.value);
    log.warn(
      {
        runRef: caller.runRef,
        tool: name,
        ending: ending.kind,
        error: ending.kind === "threw" ? placeOf(ending.error) : undefined,
      },
      "needsApproval failed, so a person is asked",
    );
    return true;
  }

  async function check(given: Json, caller: ToolCaller): Promise<ToolCheck> {
    const args = read(given);
    const faults = isChecked ? await faultsIfRoom(checker, jsonSchema, args) : [];
    if (!faults) return { ok: false, busy: checker.slowShare };
    const problem = problemOf(faults);
    if (!problem && isJsonObject(given)) passed.add(given);
    // The server may still take these, and an approval rule cannot be trusted with a shape that it does not expect.
    if (problem && isAdvisory) return { ok: true, needsApproval: needsApproval !== false };
    if (problem) return { ok: false, problem: shorten(problem, 4_000) };
    if (!parser) return { ok: true, needsApproval: await asksApproval(args as Args, caller) };
    // A parser can hold the user's own asynchronous code.
    const parsed = await supervise(() => parseBy(parser, args), checkMs);
    if (parsed.kind === "returned")
      return { ok: true, needsApproval: await asksApproval(parsed.value as Args, caller) };
    const reason = parsed.kind === "threw" && parsed.error instanceof Error && messageOf(parsed.error).trim();
    return { ok: false, problem: shorten(reason || "The arguments could not be checked.", 4_000) };
  }

  return {
    definition: {
      name,
      ...(description?.trim() ? { description: description.toWellFormed() } : {}),
      input_schema: offered.schema,
    },
    instructions: tool.instructions,
    onCrash: tool.onCrash ?? "ask",
    label: tool.label ?? [],
    isVisible: tool.visible,
    version: tool.version,
    deferred: tool.deferred === true ? {} : tool.deferred || undefined,
    share: tool.share,
    check,
    async run(given, context) {
      const execute = async (signal: AbortSignal) => {
        const args = read(given);
        // An interrupted call comes back without a check, and perhaps to a worker with another schema.
        const problem =
          isChecked &&
          !isAdvisory &&
          !passed.has(Object(given)) &&
          problemOf(await faultsIn(checker, jsonSchema, args));
        if (problem) throw new Error(problem);
        const parsed = await (parser ? parseBy(parser, args) : (args as Args));
        signal.throwIfAborted();
        return readToEnd(await tool.execute(parsed, { ...copyOf(context), signal }), maxResultBytes, signal);
      };
      const ending = await supervise(execute, timeoutMs, context.signal);
      if (ending.kind === "returned") return valueOutcome(ending.value, maxResultBytes);
      if (ending.kind !== "threw") return ending;
      log.warn({ runRef: context.runRef, tool: name, error: placeOf(ending.error) }, "tool threw");
      return errorOutcome(ending.error, maxResultBytes);
    },
  };
}
