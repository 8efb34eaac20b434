import { expect, test } from "vitest";
import { definitionOf } from "./agent.js";
import { checkConfig } from "./config.js";

const SEARCH = { type: "web_search_20260318", name: "web_search" };
const tool = { name: "web_search", description: "Ours", inputSchema: { type: "object" }, execute() {} };

test.each([
  ...[
    "model",
    "messages",
    "system",
    "tools",
    "max_tokens",
    "stream",
    "output_config",
    "cache_control",
    "container",
  ],
  ...["mcp_servers", "fallbacks", "context_management", "compaction", "thread", "speed", "tool_choice"],
])("providerOptions.%s is refused by name, in a config and in an agent", (name) => {
  const providerOptions = { [name]: "any" };
  expect(() => checkConfig({ providerOptions })).toThrow(`providerOptions.${name}: is refused`);
  expect(() => checkConfig({ agents: [{ name: "a", providerOptions }] })).toThrow(
    `agents[0].providerOptions.${name} (agent "a")`,
  );
});

test.each([
  [{ compaction: true }, "compaction: "],
  [{ compaction: { atToken: 5 } }, 'unknown field "atToken"'],
  [{ compaction: { atTokens: 0.5 } }, "compaction.atTokens: must be a whole number"],
  [{ fallbackModels: "claude-opus-5-6" }, "must be a list of models"],
  [{ providerOptions: { betas: "a" } }, "providerOptions.betas"],
  [{ serverTools: [{ name: "web_search" }] }, "serverTools[0].type"],
  [{ serverTools: [{ type: "memory_20250818", name: "memory" }] }, "the provider does not run this kind"],
  [{ serverTools: [SEARCH], tools: [tool] }, '"web_search" is also the name of another tool'],
  [{ serverTools: [SEARCH], defaultTools: ["web_search"] }, "offered only to requests that name it"],
  [{ agents: [{ name: "a", tools: ["web_search"] }] }, 'no tool is named "web_search"'],
])("%j is refused", (config, message) => {
  expect(() => checkConfig(config)).toThrow(message);
});

test("an agent's options are part of its definition only if it has some", () => {
  const agents = [{ name: "a" }, { name: "b", compaction: false, tools: ["web_search"] }];
  const config = checkConfig({ agents, serverTools: [SEARCH] });
  const [plain, own] = config.agents.map((agent) => definitionOf(agent, config));
  expect(plain).not.toHaveProperty("options");
  expect(own.options).toEqual({ compaction: false });
});
