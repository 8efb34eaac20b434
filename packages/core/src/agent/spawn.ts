import type { JsonObject, PublishedAgent, ResultEntry, RunRecord, ToolDefinition } from "@runlease/contract";

const PARALLEL = "Several calls in one turn run in parallel.";

export const SPAWN_AGENT: ToolDefinition = {
  name: "spawn_agent",
  description: `Hands a task to a sub-agent and returns its result. The sub-agent sees only what you give it here. ${PARALLEL}`,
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

/** The tool for a run that has named sub-agents. With `allowsTasks`, it can also make up tasks as any run can. */
export function spawnDefinition(subAgents: PublishedAgent[], allowsTasks: boolean): ToolDefinition {
  const lines = subAgents.map(
    ({ name, description = "", task, inputSchema }) =>
      `- ${name}: ${description} ${task ? "" : "Give it a task. "}Its inputs: ${JSON.stringify(inputSchema)}`,
  );
  const intro = `Hands work to one of these agents and returns its result. It sees only what you give it here. ${PARALLEL}`;
  const outro = allowsTasks ? ["Without agent, the task goes to a sub-agent that has your own tools."] : [];
  const { task, inputs, ...forTasks } = SPAWN_AGENT.input_schema.properties as JsonObject;
  const properties = {
    agent: { type: "string", enum: subAgents.map(({ name }) => name) },
    inputs,
    task,
    ...(allowsTasks && forTasks),
  } as JsonObject;
  return {
    name: SPAWN_AGENT.name,
    description: [intro, ...lines, ...outro].join("\n"),
    input_schema: {
      type: "object",
      properties,
      required: allowsTasks ? [] : ["agent"],
      additionalProperties: false,
    },
  };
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
