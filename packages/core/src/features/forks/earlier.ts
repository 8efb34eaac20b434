import type { TimedEntry } from "@runlease/contract";
import type { Fork } from "../../agent/ports.js";
import { allRunRefs } from "../../engine/runs/list-runs.js";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import { WHOLE_RUN } from "../../engine/runs/read-runs.js";
import type { SessionName } from "../../engine/state/stored-run.js";
import { userTerms } from "../../engine/state/terms.js";
import { failedUnanswered, historyPrefix, planHistory, setupText } from "../../journal/history.js";
import { replay } from "../../journal/state.js";
import type { Exchange } from "../../journal/transcript.js";
import type { Archived } from "../archive/anywhere.js";
import { findAnywhere } from "../archive/anywhere.js";
import { ownersOf } from "../sessions/owners.js";
import { readSession, sessionDigest } from "../sessions/stored-sessions.js";

type Owned = Exchange & { userId?: string };

async function fromConversation(store: Archived, name: SessionName): Promise<Owned[]> {
  const { exchanges } = await readSession(store, name, { isWhole: true });
  const owners = await ownersOf(
    store,
    name.space,
    exchanges.map(({ id }) => id),
  );
  return exchanges.map((exchange) => ({ ...exchange, userId: owners.get(exchange.id) }));
}

/** For a conversation that has expired, or has since dropped its first runs. Earlier ones of its name are among them. */
async function fromRuns(store: Archived, { space, session }: SessionName, untilMs: number): Promise<Owned[]> {
  const runs: RunWithJournal[] = [];
  for (const id of await allRunRefs(store, { space, sessionId: session, untilMs }, store.archive)) {
    const run = await findAnywhere(store, id, WHOLE_RUN);
    if (run?.journal.some(({ type }) => type === "history") && run.fields.since <= untilMs) runs.push(run);
  }
  const replaced = new Set(runs.flatMap(({ journal }) => replay(journal).retried ?? []));
  return runs
    .filter(({ runRef }) => !replaced.has(runRef))
    .sort((a, b) => a.fields.since - b.fields.since)
    .map(({ runRef, body: { request }, files, journal }) => ({
      id: runRef,
      request,
      attachments: files,
      entries: journal,
      userId: request.userId,
    }))
    .filter((exchange) => !failedUnanswered(exchange));
}

/** A copy of the conversation as a run saw it, or of as much as is still stored. */
export async function earlierOf(
  store: Archived,
  { runRef, body, journal, setup }: RunWithJournal,
): Promise<Pick<Fork, "earlier" | "heard"> & { lacksHistory?: boolean }> {
  const { space, sessionId: session, system, userId } = body.request;
  const { earlier, heard, asked } = body.fork ?? {};
  if (session === undefined) return { earlier, heard, lacksHistory: asked?.lacksHistory };
  const [name, own] = [{ space, session }, replay(journal)];
  const text = setup ? setupText(own.model, system, setup) : "";
  const seenAtMs = journal.findLast(({ type }) => type === "history")?.atMs ?? store.agreement.nowMs;
  const isBefore = ({ id, entries }: Exchange) =>
    id !== runRef && !own.retried?.includes(id) && (entries.at(-1) as TimedEntry).atMs <= seenAtMs;

  /** The latest of these, if they are just those of which the run noted a digest. */
  function seenAmong(all: Owned[]) {
    const ids = all.map(({ id }) => id);
    for (let from = 0; from <= ids.length; from++)
      if (
        [true, false].some((isLater) => historyPrefix(text, ids.slice(from), isLater) === own.history?.prefix)
      )
        return all.slice(from);
  }

  const kept = (await fromConversation(store, name)).filter(isBefore);
  const seen = own.history
    ? (seenAmong(kept) ?? seenAmong((await fromRuns(store, name, seenAtMs)).filter(isBefore)))
    : kept;
  const exchanges = seen ?? kept;
  const conversation = { covered: [], unwanted: [], agents: [], label: [], exchanges };
  const { ids, parts } = planHistory(conversation, { setup: text, own, newThread: "" });
  const users = [...new Set(exchanges.flatMap((exchange) => exchange.userId ?? []))];
  return {
    earlier: { ids, parts, agents: [] },
    // A run with no user is erased with its conversation, and so is its fork.
    heard: [
      ...users.map((user) => userTerms(store.codec, user)[0]),
      ...(userId === undefined ? [sessionDigest(name)] : []),
    ],
    lacksHistory: seen ? undefined : true,
  };
}
