import type { AgentTool, ToolCaller, ToolCheck } from "@runlease/core/agent/tools.js";
import { clip } from "@runlease/core/policy/clip.js";
import { findFaults } from "@runlease/core/policy/validate.js";
import { messageOf } from "@runlease/core/run/errors.js";
import type { Json } from "@runlease/core/run/json.js";
import type { Logger } from "pino";
import { z } from "zod";
import { type CheckedTool, ROOT_COMBINATORS, type ToolInput } from "../config/tool.js";
import { errorOutcome, valueOutcome } from "./output.js";
import { supervise } from "./supervise.js";

export const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_CHECK_MS = 10_000;
const MAX_ISSUES = 8;

type Args = Record<string, unknown>;

const invalidArguments = (faults: string[]) => new Error(`Invalid arguments. ${faults.join(" ")}`);

/** Returns a copy, since the arguments are part of the history that is sent again. Throws when they are invalid. */
async function parseArguments({ jsonSchema, zodSchema }: ToolInput, args: Json): Promise<Args> {
  if (!zodSchema) {
    const faults = findFaults(jsonSchema, args);
    if (faults.length > 0) throw invalidArguments(faults);
    return structuredClone(args) as Args;
  }
  const parsed = await zodSchema.safeParseAsync(structuredClone(args));
  if (parsed.success) return parsed.data as Args;
  const describe = ({ path, message }: z.core.$ZodIssue) =>
    clip(`At ${z.core.toDotPath(path) || "the top level"}: ${message}.`, 400);
  throw invalidArguments(parsed.error.issues.slice(0, MAX_ISSUES).map(describe));
}

const copyOf = <Caller extends ToolCaller>(caller: Caller): Caller => ({
  ...caller,
  context: structuredClone(caller.context),
});

/** Puts a tool's own code behind the agent's port, where nothing throws, hangs or grows without bound. */
export function toAgentTool(tool: CheckedTool, maxResultBytes: number, log: Logger): AgentTool {
  const { name, description, inputSchema, needsApproval = false, timeoutMs = DEFAULT_TIMEOUT_MS } = tool;
  const checkMs = Math.min(timeoutMs, MAX_CHECK_MS);
  // Only an MCP server's schema can still have these. They are enforced here all the same.
  const offered = Object.entries(inputSchema.jsonSchema).filter(([key]) => !ROOT_COMBINATORS.includes(key));

  async function asksApproval(args: Args, caller: ToolCaller) {
    if (typeof needsApproval === "boolean") return needsApproval;
    const ending = await supervise(async () => needsApproval(args, copyOf(caller)), checkMs);
    if (ending.kind === "returned") return Boolean(ending.value);
    log.warn(
      { runRef: caller.runRef, tool: name, ending: ending.kind },
      "needsApproval failed, so a person is asked",
    );
    return true;
  }

  async function check(args: Json, caller: ToolCaller): Promise<ToolCheck> {
    // A zod schema can hold the user's own asynchronous code.
    const parsed = await supervise(() => parseArguments(inputSchema, args), checkMs);
    if (parsed.kind === "returned")
      return { ok: true, needsApproval: await asksApproval(parsed.value as Args, caller) };
    const reason = parsed.kind === "threw" && parsed.error instanceof Error && messageOf(parsed.error).trim();
    return { ok: false, problem: clip(reason || "The arguments could not be checked.", 4_000) };
  }

  return {
    definition: {
      name,
      ...(description?.trim() ? { description: description.toWellFormed() } : {}),
      input_schema: Object.fromEntries(offered),
    },
    onCrash: tool.onCrash ?? "ask",
    label: tool.label ?? [],
    check,
    async run(args, context) {
      const execute = async (signal: AbortSignal) => {
        const parsed = await parseArguments(inputSchema, args);
        signal.throwIfAborted();
        return tool.execute(parsed, { ...copyOf(context), signal });
      };
      const ending = await supervise(execute, timeoutMs, context.signal);
      if (ending.kind === "returned") return valueOutcome(ending.value, maxResultBytes);
      return ending.kind === "threw" ? errorOutcome(ending.error, maxResultBytes) : ending;
    },
  };
}
