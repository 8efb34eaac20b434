import type { EndEntry } from "@runlease/contract";
import { isText } from "@runlease/contract";
import type { AgentState } from "./agent-state.js";

/**
 * The text that a result is read from. The whole answer is the last run of text blocks: what comes before a
 * thinking or tool block is talk along the way. Records are read with this, so its values must never change.
 */
export function answerText({ said, lastText }: AgentState, rule?: EndEntry["answer"]): string {
  if (rule !== "whole") return lastText;
  const end = said.findLastIndex(isText) + 1;
  const start = said.slice(0, end).findLastIndex((block) => !isText(block)) + 1;
  return said
    .slice(start, end)
    .filter(isText)
    .map(({ text }) => text)
    .join("");
}
