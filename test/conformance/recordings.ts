import { readFileSync } from "node:fs";
import { reference } from "./reference.js";

/** Real exchanges with the Anthropic API, from the test recordings of pydantic-ai, anthropic-sdk-python and ruby_llm. */
export const RECORDINGS = readFileSync(reference("data/recorded-exchanges/exchanges.jsonl"), "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line))
  .map((each) => ({
    ...each,
    name: `${each.path}#${each.i}`,
    route: each.url ? new URL(each.url).pathname : "/v1/messages",
  }));
