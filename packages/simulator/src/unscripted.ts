import { isJsonObject } from "@runlease/contract";
import type { SimulatedRequest } from "./request.js";
import { sampleOf } from "./sample.js";
import type { ScriptedBlock } from "./script.js";

const PLAIN_ANSWER = "This is a simulated answer. No model was called.";

function chooseTool({ body, exchangeTurn }: SimulatedRequest) {
  const { tools = [], tool_choice: choice } = body;
  if (choice?.type === "tool") return tools.find((tool) => tool.name === choice.name);
  if (choice?.type === "none" || (exchangeTurn > 1 && choice?.type !== "any")) return undefined;
  return tools.find((tool) => tool.name !== "spawn_agent") ?? tools[0];
}

/** Calls one tool on a run's first turn, then answers. */
export function unscriptedContent(request: SimulatedRequest): ScriptedBlock[] {
  const { inputs, resultSchema } = request;
  const tool = chooseTool(request);
  if (tool) {
    // Made-up optional arguments would mostly get in a real tool's way.
    const input = sampleOf(tool.input_schema, { inputs, optional: tool.input_schema.required === undefined });
    return [{ type: "tool_use", name: tool.name, input: isJsonObject(input) ? input : {} }];
  }
  if (resultSchema === undefined) return [{ type: "text", text: PLAIN_ANSWER }];
  return [{ type: "text", text: JSON.stringify(sampleOf(resultSchema, { inputs, optional: true })) }];
}
