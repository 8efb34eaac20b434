import type { Json, JsonObject } from "@runlease/contract";
import type { RequestBody } from "./body.js";
import { newId } from "./ids.js";
import type { ScriptedBlock } from "./script.js";
import { openServerCalls, toolBehind } from "./server-rules.js";

export interface SimulatedPage {
  url: string;
  title: string;
  text: string;
}

export const SIMULATED_PAGE = {
  url: "https://example.com/simulated",
  title: "A simulated page",
  text: "This is a simulated page. Nothing was fetched.",
};

/** The real service's is encrypted, and goes back to it unchanged. */
const sealed = (text: string) => Buffer.from(text).toString("base64");

const RESULTS = {
  search: (pages: SimulatedPage[]) =>
    pages.map(({ url, title, text }) => ({
      type: "web_search_result",
      url,
      title,
      encrypted_content: sealed(text),
      page_age: null,
    })),
  fetch: ({ url, title, text }: SimulatedPage) => ({
    type: "web_fetch_result",
    url,
    content: { type: "document", title, source: { type: "text", media_type: "text/plain", data: text } },
  }),
  run: (stdout: string) => ({
    type: "bash_code_execution_result",
    stdout,
    stderr: "",
    return_code: 0,
    content: [],
  }),
  find: (names: string[]) => ({
    type: "tool_search_tool_search_result",
    tool_references: names.map((name) => ({ type: "tool_reference", tool_name: name })),
  }),
};

const used = (name: string, input: object, content: Json): ScriptedBlock[] => [
  { type: "server_tool_use", name, input },
  { type: "server_tool_result", content },
];

/** Blocks for `reply.blocks`. The first four each give a call and its result. */
export const serverTool = {
  search: (query: string, pages = [SIMULATED_PAGE]) => used("web_search", { query }, RESULTS.search(pages)),
  fetch: (page = SIMULATED_PAGE) => used("web_fetch", { url: page.url }, RESULTS.fetch(page)),
  run: (command: string, stdout = "") => used("bash_code_execution", { command }, RESULTS.run(stdout)),
  findTools: (query: string, names: string[], tool = "tool_search_tool_bm25") =>
    used(tool, { query }, RESULTS.find(names)),
  /** Text that rests on a page which a search found. */
  cite: (text: string, { url, title, text: cited } = SIMULATED_PAGE): ScriptedBlock => ({
    type: "text",
    text,
    citations: [
      {
        type: "web_search_result_location",
        url,
        title,
        cited_text: cited.slice(0, 150),
        encrypted_index: sealed(url),
      },
    ],
  }),
};

function defaultResult(name: string): Json {
  if (name === "web_search") return RESULTS.search([SIMULATED_PAGE]);
  if (name === "web_fetch") return RESULTS.fetch(SIMULATED_PAGE);
  return name.startsWith("tool_search") ? RESULTS.find([]) : RESULTS.run("");
}

/** A block in which a server tool answers, as it is sent. */
export type ResultBlock = { type: "server_result"; block: JsonObject };

export interface ServerWork {
  content: (Exclude<ScriptedBlock, { type: "server_tool_result" }> | ResultBlock)[];
  searches: number;
  fetches: number;
  container?: string;
}

/** Pairs a reply's results with their calls, those that the prompt left open first, and holds each tool to its `max_uses`. */
export function runServerTools(body: RequestBody, scripted: ScriptedBlock[]): ServerWork {
  const open = openServerCalls(body.messages);
  const given = scripted.findIndex(({ type }) => type !== "server_tool_result");
  const owed = open
    .slice(given < 0 ? scripted.length : given)
    .map((): ScriptedBlock => ({ type: "server_tool_result" }));
  const work: ServerWork = { content: [], searches: 0, fetches: 0 };
  const uses = new Map<unknown, number>();
  for (const block of [...owed, ...scripted]) {
    if (block.type === "server_tool_use") {
      if (!toolBehind(body, block.name))
        throw new TypeError(`The script calls ${block.name}, which the request does not offer`);
      const call = { ...block, id: block.id ?? newId("srvtoolu") };
      open.push(call);
      work.content.push(call);
      if (block.name.endsWith("code_execution"))
        work.container ??= String(body.container ?? newId("container"));
    } else if (block.type === "server_tool_result") {
      const { id, name } = open.shift() ?? {};
      if (!id || !name) throw new TypeError("The script has a server tool's result before its call");
      const tool = toolBehind(body, name);
      uses.set(tool, (uses.get(tool) ?? 0) + 1);
      const type = name.startsWith("tool_search") ? "tool_search_tool_result" : `${name}_tool_result`;
      const isRefused = (uses.get(tool) ?? 0) > (Object(tool).max_uses ?? Infinity);
      const content = isRefused
        ? { type: `${type}_error`, error_code: "max_uses_exceeded" }
        : (block.content ?? defaultResult(name));
      if (name === "web_search" && Array.isArray(content)) work.searches++;
      if (name === "web_fetch" && !isRefused) work.fetches++;
      work.content.push({ type: "server_result", block: { type, tool_use_id: id, content } });
    } else work.content.push(block);
  }
  return work;
}
