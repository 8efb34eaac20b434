import type { CompactedContext, Message } from "@runlease/contract";
import { isServerResult } from "@runlease/contract";
import { recapBlocks } from "../journal/recap.js";
import { resultIds, shedResults } from "../journal/shed.js";
import { cutResults } from "./cut.js";
import type { SummaryPlan } from "./plan-summary.js";
import { planSummary } from "./plan-summary.js";
import type { PromptView } from "./prompt-view.js";
import { sizeOfContext, sizeOfParts, tokensIn, turnStarts, unbound } from "./prompt-view.js";

const KEPT_RESULTS = [3, 1];

/** In the units of `tokensIn`. */
export interface Bounds {
  window: number;
  /** The largest prompt that leaves the model room to answer. */
  fitting: number;
  /** The size past which the run is to be compacted, which is at most that. */
  wanted: number;
  keepToolResults?: number;
  /** The provider has refused the prompt, so a small gain is better than none. */
  isRefused: boolean;
  /** No turn has come since the last compaction. */
  wasJustCompacted: boolean;
  maySummarise: boolean;
}

export type CompactionPlan = { kind: "shed"; context: CompactedContext } | SummaryPlan;

/** The last turn with its results, which the model has yet to read. It is cut only if it cannot fit even alone. */
function fittedTail(tail: Message[], room: number, most: number, spared: string[]): Message[] {
  if (tokensIn(tail) <= most) return tail;
  const serverCalls = tail.flatMap(({ content }) =>
    content.filter(isServerResult).map((result) => result.tool_use_id),
  );
  // The model has read the results of the provider's own tools already. It keeps the newest that fit.
  const count = serverCalls.findIndex(
    (_, at) => tokensIn(shedResults(tail, new Set(serverCalls.slice(0, at)))) <= room / 2,
  );
  const rest = shedResults(tail, new Set(count < 0 ? serverCalls : serverCalls.slice(0, count)));
  return cutResults(rest, room * 0.6, spared);
}

/** The context after shedding all but the newest `keep` results. The last turn's are unread, and always stay. */
function shedding(
  { compacted, context, decided }: PromptView,
  older: Message[],
  tail: Message[],
  keep: number,
): CompactedContext {
  const ids = resultIds(older);
  const shed = ids.slice(0, Math.max(0, ids.length + resultIds(tail).length - keep));
  return {
    recap: compacted?.recap,
    shedsEarlier: context.earlier.ids.length > 0 || undefined,
    messages: [...shedResults(older, new Set(shed.filter((id) => !decided.includes(String(id))))), ...tail],
  };
}

/**
 * How to make the prompt smaller, or undefined if nothing worth doing is left. Each plan frees a large piece, since
 * it costs the cache. A summary is made of the prompt as it stands, which the cache still holds, so nothing is shed
 * unless that is enough.
 */
export function planCompaction(view: PromptView, bounds: Bounds): CompactionPlan | undefined {
  const { own, compacted, decided, context } = view;
  const { window, keepToolResults, isRefused } = bounds;
  // No compaction can touch this much. The sizes below leave it out.
  const floor = view.setupTokens + tokensIn(context.opening) + view.wordsTokens;
  const sizeOf = (after: CompactedContext) => sizeOfContext(view, after) - floor;
  const fittingRoom = Math.max(bounds.fitting - floor, (window - floor) / 2);
  const room = Math.min(Math.max(bounds.wanted - floor, bounds.wanted / 2), fittingRoom);
  const before = view.setupTokens + sizeOfParts(view.preamble) + tokensIn(own) - floor;
  if (room <= 0 || (before <= room && !isRefused)) return undefined;

  const lastTurn = turnStarts(own).at(-1) ?? own.length;
  const older = unbound(own.slice(0, lastTurn));
  // If the prompt is refused even so, the last turn must leave room for the summary beside it.
  const mostForTail = fittingRoom * (isRefused && bounds.wasJustCompacted ? 0.75 : 1);
  const tail = fittedTail(unbound(own.slice(lastTurn)), fittingRoom, mostForTail, decided);
  const choices = (keepToolResults === undefined ? KEPT_RESULTS : [keepToolResults]).map((keep) =>
    shedding(view, older, tail, keep),
  );
  const enough = choices.find((each) => sizeOf(each) <= room * 0.75);
  const shed = enough ?? choices.at(-1);
  if (!shed) return undefined;

  const after = sizeOf(shed);
  const isWorthShedding =
    before - after >= room / 8 || (isRefused && after < sizeOf({ ...compacted, messages: unbound(own) }));
  // Far more than the window, as after an import, would take many summaries.
  const shedsFirst = floor + before - tokensIn(own.slice(lastTurn)) > window && before - after >= room / 4;
  const isTailTooLarge = tokensIn(tail) > mostForTail;
  const recapTokens = compacted?.recap
    ? tokensIn([{ role: "user", content: recapBlocks(compacted.recap) }]) - view.wordsTokens
    : 0;
  const isWorthSummarising = isTailTooLarge || after - tokensIn(tail) - recapTokens > room / 8;
  const needsSummary = (isWorthSummarising && !enough && !shedsFirst) || (isRefused && !isWorthShedding);
  const upTo = isTailTooLarge ? own.length : lastTurn;
  const summary =
    bounds.maySummarise &&
    needsSummary &&
    planSummary(view, { window, room, kept: [...older, ...tail], upTo });
  return summary || (isWorthShedding ? { kind: "shed", context: shed } : undefined);
}
