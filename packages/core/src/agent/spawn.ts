import type { ResultEntry, RunRecord, ToolDefinition, ValidRequest } from "@runlease/contract";
import { anyJson, jsonObject, messageOf, parseInput, textSchema } from "@runlease/contract";
import { z } from "zod";
import type { AgentState, CallState } from "../journal/state.js";
import { parseRequest } from "../request/parse-request.js";
import { readArguments } from "../schema/arguments.js";
import type { ClaimedRun } from "./ports.js";

export const SPAWN_AGENT: ToolDefinition = {
  name: "spawn_agent",
  description:
    "Hands a task to a sub-agent and returns its result. The sub-agent sees only what you give it here. " +
    "Several calls in one turn run in parallel.",
  input_schema: {
    type: "object",
    properties: {
      task: { type: "string", description: "What to do, with all that is needed to do it." },
      inputs: { type: "object", description: "Data for the task." },
      resultSchema: { type: "object", description: "A JSON Schema for the result. Without one it is text." },
      tools: {
        type: "array",
        items: { type: "string" },
        description: "Which of your own tools it may use. Without this, all of them.",
      },
    },
    required: ["task"],
    additionalProperties: false,
  },
};

const argumentsSchema = z.strictObject({
  task: textSchema,
  inputs: jsonObject.optional(),
  resultSchema: anyJson.optional(),
  tools: z.array(z.string()).optional(),
});

/** The request of the child that a call asks for, or why there can be none. `siblings` were planned before it. */
export function childRequest(
  parent: ClaimedRun,
  state: AgentState,
  call: CallState,
  options: { parentTools: string[]; siblings: number },
): ValidRequest | string {
  const { limits, request } = parent;
  if (parent.depth >= limits.maxDepth) {
    return `Sub-agents may be only ${limits.maxDepth} level(s) deep (maxDepth). Do this task yourself.`;
  }
  if (!call.childRef && state.children + options.siblings >= limits.maxChildren) {
    return `A run may have only ${limits.maxChildren} sub-agent(s) (maxChildren). Do this task yourself.`;
  }
  try {
    const { tools = options.parentTools, ...work } = parseInput(
      argumentsSchema,
      readArguments(SPAWN_AGENT.input_schema, call.arguments),
    );
    const extra = tools.filter((name) => !options.parentTools.includes(name));
    if (extra.length > 0)
      return `A sub-agent can have only your own tools, and you lack: ${extra.join(", ")}.`;
    const { space, piece, userId, context, system, effort, maxConfidentiality, priority, pool } = request;
    return parseRequest({
      ...work,
      ...{ space, piece, userId, context, system, effort, maxConfidentiality, priority, pool },
      tools,
      model: state.model,
      limits,
      dedupeKey: `${parent.runRef}:${call.callId}`,
    });
  } catch (error) {
    return `Invalid arguments: ${messageOf(error)}`;
  }
}

/** What the parent is told of a finished child. */
export function childResult(callId: string, childRef: string, child: RunRecord | undefined): ResultEntry {
  const unresolvedCalls = child?.unresolvedCalls?.map((call) => ({ runRef: childRef, ...call }));
  const base = { type: "result" as const, callId, childRef, doubts: unresolvedCalls };
  if (!child) {
    const content = "The sub-agent's record is gone. It may or may not have done its task.";
    return { ...base, content, isError: true, notice: true };
  }
  const { result, state, errorCode, error } = child;
  if (state === "completed") {
    const content =
      typeof result === "string" && result.trim() ? result.toWellFormed() : JSON.stringify(result);
    return { ...base, content, label: child.resultLabel };
  }
  const warnings = (unresolvedCalls ?? []).map(
    ({ name }) => ` Its call to ${name} may or may not have had its effect.`,
  );
  return {
    ...base,
    content: `The sub-agent ended ${state} (${errorCode}): ${error}${warnings.join("")}`,
    isError: true,
  };
}
