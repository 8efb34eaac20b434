import type { Citation, RunRecord, Usage } from "./record.js";
import type { Task } from "./tasks.js";
import { shorten } from "./text.js";

export interface RunView {
  $NAME: string;
  $UI: string;
  cancel: string;
  run: RunRecord;
  terminal: boolean;
  age: string;
  usageLine: string;
}

export function ageText(sinceMs: number, nowMs: number): string {
  const minutes = Math.floor((nowMs - sinceMs) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

export const usdText = (usd: number) =>
  `$${usd.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: usd < 1 ? 6 : 2 })}`;

export function usageLine(usage: Usage = {}): string {
  const { totalTokens, webSearches, costUsd, estimatedCostUsd, estimateWithheldReason, unmeteredCalls } =
    usage;
  const parts = [
    totalTokens !== undefined && `${totalTokens.toLocaleString("en-US")} tokens`,
    webSearches && `${webSearches} web ${webSearches === 1 ? "search" : "searches"}`,
    costUsd !== undefined && `reported cost ${usdText(costUsd)}`,
    estimatedCostUsd !== undefined && `estimated cost ${usdText(estimatedCostUsd)}`,
    estimateWithheldReason && `estimate withheld: ${estimateWithheldReason}`,
    unmeteredCalls && `${unmeteredCalls} unmetered ${unmeteredCalls === 1 ? "call" : "calls"}`,
  ];
  return parts.filter(Boolean).join(" · ") || "no usage";
}

export function citationText({ title, document_title: document, url, cited_text: text }: Citation): string {
  const source = [title ?? document, url].filter(Boolean).join(", ") || "a document";
  return text ? `${source}: "${shorten(text.trim(), 200)}"` : source;
}

/** `origin` is the producer's address. Without it the two URLs are paths. */
export function viewOf(run: RunRecord, nowMs: number, origin = ""): RunView {
  return {
    $NAME: `Agent run: ${run.state}`,
    $UI: `${origin}/#/runs/${run.runRef}`,
    cancel: `${origin}/v1/runs/${run.runRef}/cancel`,
    run,
    terminal: run.outcome !== undefined,
    age: ageText(Date.parse(run.submittedAt), nowMs),
    usageLine: usageLine(run.usage),
  };
}

/** What a stored task does, in a line. */
export const taskText = ({ request: { agent, task } }: Task) =>
  [agent && `Agent ${agent}`, task].filter(Boolean).join(": ");
