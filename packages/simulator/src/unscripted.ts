import type { JsonObject } from "@runlease/contract";
import { isJsonObject } from "@runlease/contract";
import { mediaOf } from "./media.js";
import type { SimulatedRequest } from "./request.js";
import { sampleOf } from "./sample.js";
import type { ScriptedBlock } from "./script.js";
import { toolBehind } from "./server-rules.js";
import { SIMULATED_PAGE, serverTool } from "./server-tools.js";

const PLAIN_ANSWER = "This is a simulated answer. No model was called.";
const PLAIN_SUMMARY = "This is a simulated summary. No model was called.";

/** About as large as the results of one recorded search. */
const FOUND = Array.from({ length: 10 }, () => ({
  ...SIMULATED_PAGE,
  text: `${SIMULATED_PAGE.text} `.repeat(100),
}));

function chooseTool({ body, exchangeTurn }: SimulatedRequest) {
  const tools = (body.tools ?? []).filter((tool) => tool.input_schema);
  const choice = body.tool_choice;
  if (choice?.type === "tool") return tools.find((tool) => tool.name === choice.name);
  if (choice?.type === "none" || (exchangeTurn > 1 && choice?.type !== "any")) return undefined;
  return tools.find((tool) => tool.name !== "spawn_agent") ?? tools[0];
}

/** The first line of the first text that asks to be cited. */
function documentCitations({ body }: SimulatedRequest): JsonObject[] | undefined {
  const [first] = mediaOf(body.messages).filter((media) => media.type === "document");
  if (!first?.citations?.enabled || first.source.type !== "text") return undefined;
  const [cited = ""] = first.source.data.split("\n", 1);
  const place = {
    document_index: 0,
    document_title: first.title ?? null,
    start_char_index: 0,
    end_char_index: cited.length,
  };
  return [{ type: "char_location", cited_text: cited, ...place }];
}

/** Calls one tool on a run's first turn, then answers. With web search, it searches before it answers, and cites. */
export function unscriptedContent(request: SimulatedRequest): ScriptedBlock[] {
  const { body, task, inputs, resultSchema } = request;
  if (request.isSummary) return [{ type: "text", text: PLAIN_SUMMARY }];
  const { name = "", input_schema: schema } = chooseTool(request) ?? {};
  if (schema) {
    // Made-up optional arguments would mostly get in a real tool's way.
    const input = sampleOf(schema, { inputs, optional: schema.required === undefined });
    return [{ type: "tool_use", name, input: isJsonObject(input) ? input : {} }];
  }
  const text =
    resultSchema === undefined
      ? PLAIN_ANSWER
      : JSON.stringify(sampleOf(resultSchema, { inputs, optional: true }));
  if (toolBehind(body, "web_search"))
    return [...serverTool.search(task.slice(0, 100), FOUND), serverTool.cite(text)];
  return [{ type: "text", text, citations: documentCitations(request) }];
}
