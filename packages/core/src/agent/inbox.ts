import type { Entry, ResultEntry } from "@runlease/contract";
import type { Activation } from "./activation.js";
import type { InboxItem } from "./ports.js";
import { childResult } from "./spawn.js";

const WITHHELD = "[The result is withheld: its confidentiality does not fit this run's maxConfidentiality.]";

/** A result that does not fit the ceilings is replaced before the journal or the model sees it. */
export async function screened(agent: Activation, result: ResultEntry): Promise<ResultEntry> {
  if (!result.label?.length) return { ...result, label: undefined };
  return (await agent.admits(result.label)) ? result : { ...result, content: WITHHELD, label: undefined };
}

async function entryFor(agent: Activation, item: InboxItem): Promise<Entry | undefined> {
  const { calls } = agent.state;
  // The outcome is stored under its token, where it outlasts this run, and is read when the calls are planned.
  if (item.type === "completed" || item.type === "reply") return undefined;
  if (item.type === "child") {
    const callId = calls.find(({ childRef }) => childRef === item.childRef)?.callId ?? "";
    return screened(agent, childResult(callId, item.childRef, await agent.lookups.child(item.childRef)));
  }
  if (item.type !== "decision" || item.decision !== "resolve") return item;
  const label = agent.host.tools.get(calls.find(({ callId }) => callId === item.callId)?.name ?? "")?.label;
  if (!label?.length) return item;
  return (await agent.admits(label)) ? { ...item, label } : { ...item, result: WITHHELD };
}

/** Journals the decisions, steering and children's results that others have left for the run. */
export async function readInbox(agent: Activation): Promise<void> {
  for (let item = agent.journal.nextInboxItem; item; item = agent.journal.nextInboxItem) {
    agent.journal.consume(await entryFor(agent, item));
  }
}
