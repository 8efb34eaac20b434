import type { TimedEntry } from "@runlease/contract";
import type { Fork } from "../../agent/ports.js";
import { allRunRefs } from "../../engine/runs/list-runs.js";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import { WHOLE_RUN } from "../../engine/runs/read-runs.js";
import { userTerms } from "../../engine/state/terms.js";
import { failedUnanswered, planHistory, setupText } from "../../journal/history.js";
import { replay } from "../../journal/state.js";
import type { Exchange } from "../../journal/transcript.js";
import { owned } from "../../redis/keys.js";
import type { Archived } from "../archive/anywhere.js";
import { findAnywhere } from "../archive/anywhere.js";
import { LIST_STALE_MS } from "../sessions/listing.js";
import { indexOlder } from "../sessions/older-sessions.js";
import { readSession } from "../sessions/stored-sessions.js";

type Past = { exchanges: Exchange[]; users: string[] };
type Name = { space: string; session: string };

async function fromConversation(store: Archived, name: Name): Promise<Past> {
  const shard = await store.shardOfSpace(name.space);
  await indexOlder(store, shard, LIST_STALE_MS);
  const { exchanges } = await readSession(store, name, { isWhole: true });
  const key = store.key(shard, owned("session:users", name.space, name.session));
  const members = await store.command(shard, (redis) => redis.smembers(key));
  return { exchanges, users: members.filter((member) => !member.startsWith("=")) };
}

/** For a conversation that has expired, or has since dropped its first runs. */
async function fromRuns(store: Archived, { space, session }: Name, untilMs: number): Promise<Past> {
  const runs: RunWithJournal[] = [];
  for (const id of await allRunRefs(store, { space, sessionId: session, untilMs }, store.archive)) {
    const run = await findAnywhere(store, id, WHOLE_RUN);
    if (run?.journal.some(({ type }) => type === "history") && run.fields.since <= untilMs) runs.push(run);
  }
  const replaced = new Set(runs.flatMap(({ journal }) => replay(journal).retried ?? []));
  const kept = runs
    .filter(({ runRef }) => !replaced.has(runRef))
    .sort((a, b) => a.fields.since - b.fields.since);
  return {
    exchanges: kept
      .map(({ runRef, body, files, journal }) => ({
        id: runRef,
        request: body.request,
        attachments: files,
        entries: journal,
      }))
      .filter((exchange) => !failedUnanswered(exchange)),
    users: kept.flatMap(({ record: { userId } }) =>
      userId === undefined ? [] : userTerms(store.codec, userId)[0],
    ),
  };
}

/** A copy of the conversation as a run saw it, or of as much as is still stored. */
export async function earlierOf(
  store: Archived,
  { runRef, body, journal, setup }: RunWithJournal,
): Promise<Pick<Fork, "earlier" | "heard"> & { lacksHistory?: boolean }> {
  const { space, sessionId: session, system } = body.request;
  const { earlier, heard, asked } = body.fork ?? {};
  if (session === undefined) return { earlier, heard, lacksHistory: asked?.lacksHistory };
  const own = replay(journal);
  const seenAtMs = journal.findLast(({ type }) => type === "history")?.atMs ?? store.agreement.nowMs;
  const isBefore = ({ id, entries }: Exchange) =>
    id !== runRef && !own.retried?.includes(id) && (entries.at(-1) as TimedEntry).atMs <= seenAtMs;

  function planned({ exchanges, users }: Past) {
    const conversation = {
      covered: [],
      unwanted: [],
      agents: [],
      label: [],
      exchanges: exchanges.filter(isBefore),
    };
    const text = setup ? setupText(own.model, system, setup) : "";
    const { ids, parts, prefix } = planHistory(conversation, { setup: text, own, newThread: "" });
    // The run noted a digest of what it saw.
    const lacksHistory = (own.history && own.history.prefix !== prefix) || undefined;
    return {
      earlier: { ids, parts, agents: [] },
      heard: ids.length > 0 ? [...new Set(users)] : [],
      lacksHistory,
    };
  }

  const kept = planned(await fromConversation(store, { space, session }));
  if (!kept.lacksHistory) return kept;
  const rebuilt = planned(await fromRuns(store, { space, session }, seenAtMs));
  return !rebuilt.lacksHistory || rebuilt.earlier.ids.length > kept.earlier.ids.length ? rebuilt : kept;
}
