import type { IncomingHttpHeaders } from "node:http";
import type { Json, JsonObject, JsonSchema } from "@runlease/contract";
import { isJsonObject } from "@runlease/contract";
import type { BilledTokens } from "./bill.js";
import type { BodyBlock, BodyMessage, RequestBody } from "./body.js";
import { blocksOf } from "./body.js";

export interface SimulatedToolResult {
  toolUseId: string;
  /** The tool that was called. */
  name: string;
  /** The result's text blocks, joined. */
  text: string;
  isError: boolean;
}

/** What a request's messages say. */
export interface Conversation {
  /** The assistant messages so far, plus one. It counts the run's own that a summary has replaced. */
  turn: number;
  firstUserText: string;
  /** The latest run's task. Outside a conversation it equals `firstUserText`. */
  task: string;
  /** The turn within the latest run. Outside a conversation it equals `turn`. */
  exchangeTurn: number;
  inputs: JsonObject;
  /** Absent when the answer is plain text. */
  resultSchema?: JsonSchema;
  /** The results that came after the last assistant message. */
  toolResults: SimulatedToolResult[];
  /** It asks for a summary of the conversation, and is no turn. */
  isSummary?: boolean;
}

/** One call to `/v1/messages`. It is logged on arrival, and the later fields fill in as it goes. */
export interface SimulatedRequest extends Conversation {
  /** As it was sent. After a 400 it may not have this shape, and it is `{}` if it was not JSON. */
  body: RequestBody;
  headers: IncomingHttpHeaders;
  apiKey: string | undefined;
  /** Of an item of a batch, which is logged as it is answered. */
  batchId?: string;
  customId?: string;
  /** Epoch milliseconds, like the other times. */
  receivedAtMs: number;
  /** Absent until the response starts. */
  status?: number;
  /** The message of an HTTP error. */
  error?: string;
  /** What has been billed so far. */
  usage?: BilledTokens;
  /** Set once a reply has been sent to its end. */
  stopReason?: string;
  /** The client went away before the response ended. */
  clientClosed: boolean;
  clientClosedAtMs?: number;
  /** When the response ended, in whatever way. */
  endedAtMs?: number;
}

export const noConversation = (): Conversation => ({
  turn: 0,
  firstUserText: "",
  task: "",
  exchangeTurn: 0,
  inputs: {},
  toolResults: [],
  isSummary: false,
});

const textsOf = (blocks: BodyBlock[]) =>
  blocks.flatMap((block) => (block.type === "text" ? [block.text] : []));
const RECAP = /^To save room, (?:the earlier conversation|your work so far \((\d+) replies\)) is replaced/;
const SUMMARY_REQUEST = /^Stop here and write a summary/;

const allUserTexts = (message: BodyMessage | undefined) =>
  message?.role === "user" ? textsOf(blocksOf(message.content)) : [];
const userTexts = (message: BodyMessage | undefined) =>
  allUserTexts(message).filter((text) => !RECAP.test(text));

/** Those that are there, and those that a summary stands for. */
const repliesIn = (messages: BodyMessage[]) =>
  messages.filter(isAssistant).length +
  messages.flatMap(allUserTexts).reduce((sum, text) => sum + Number(RECAP.exec(text)?.[1] ?? 0), 0);
const isAssistant = (message: BodyMessage) => message.role === "assistant";

const hasTag = (text: string, tag: string) => text.endsWith(`\n</${tag}>`);
const holds = (message: BodyMessage | undefined, tag: string) =>
  userTexts(message).some((text) => hasTag(text, tag));

/** The last match wins, because the task comes first and could look like a data block. */
function tagged(texts: string[], tag: string): Json | undefined {
  const text = texts.findLast((each) => hasTag(each, tag));
  if (text === undefined) return undefined;
  try {
    return JSON.parse(text.slice(text.lastIndexOf(`<${tag}>`) + tag.length + 2, text.lastIndexOf("<")));
  } catch {
    return undefined;
  }
}

/**
 * Where the latest run begins. A run with no inputs and no schema is a bare question after an answer. So is
 * a request to repair a result, which is told apart by its output format or by speaking of JSON.
 */
function exchangeStart({ messages, output_config: outputConfig }: RequestBody): number {
  const opening = messages.findLastIndex(
    (message) => holds(message, "inputs") || holds(message, "result_schema"),
  );
  const question = messages.findLastIndex((message, index) => {
    const previous = messages[index - 1];
    return (
      previous?.role === "assistant" &&
      !isAssistant(message) &&
      blocksOf(message.content)[0]?.type !== "tool_result"
    );
  });
  if (question <= opening) return Math.max(0, opening);
  const isRepair =
    holds(messages[opening], "result_schema") &&
    (outputConfig?.format || userTexts(messages[question]).some((text) => /json|schema/i.test(text)));
  return isRepair ? opening : question;
}

function latestToolResults(messages: BodyMessage[]): SimulatedToolResult[] {
  const callIndex = messages.findLastIndex(isAssistant);
  const names = new Map<string, string>();
  const results: SimulatedToolResult[] = [];
  for (const { content } of messages.slice(Math.max(0, callIndex))) {
    for (const block of blocksOf(content)) {
      if (block.type === "tool_use") names.set(block.id, block.name);
      if (block.type !== "tool_result") continue;
      results.push({
        toolUseId: block.tool_use_id,
        name: names.get(block.tool_use_id) ?? "",
        text: textsOf(blocksOf(block.content)).join("\n"),
        isError: block.is_error === true,
      });
    }
  }
  return results;
}

export function readConversation(body: RequestBody): Conversation {
  const { messages, output_config: outputConfig } = body;
  const exchange = messages.slice(exchangeStart(body));
  const texts = userTexts(exchange[0]);
  const inputs = tagged(texts, "inputs");
  const schema = tagged(texts, "result_schema");
  return {
    turn: repliesIn(messages) + 1,
    firstUserText: userTexts(messages[0])[0] ?? "",
    task: texts[0] ?? "",
    exchangeTurn: repliesIn(exchange) + 1,
    inputs: isJsonObject(inputs) ? inputs : {},
    resultSchema: isJsonObject(schema) || typeof schema === "boolean" ? schema : outputConfig?.format?.schema,
    toolResults: latestToolResults(messages),
    isSummary: SUMMARY_REQUEST.test(userTexts(messages.at(-1)).at(-1) ?? ""),
  };
}
