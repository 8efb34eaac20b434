import type { ChatChunk } from "@runlease/contract";
import { isDecisionKind } from "@runlease/contract";
import { listRuns } from "../../engine/runs/list-runs.js";
import type { StoredRun } from "../../engine/runs/snapshots.js";
import type { Store } from "../../redis/store.js";
import { followRun, outlasting } from "../reading/following.js";
import { sessionRuns } from "../sessions/stored-sessions.js";
import { Answer } from "./answer.js";
import type { ChatRun } from "./chat-runs.js";
import { answering, messagesIn, openQuestion, readLiveRuns } from "./chat-runs.js";
import { ChatProjection } from "./projection.js";
import type { Chat } from "./stored-tokens.js";
import { isSameOwner } from "./stored-tokens.js";

export type Chunks = (signal?: AbortSignal) => AsyncIterable<ChatChunk> | Iterable<ChatChunk>;

const CHILDREN_SEEN = 100;

/** Its own, or a sub-agent's, whose questions are for an operator too. */
async function awaitsDecision(store: Store, { runRef, fields: { waiting } }: StoredRun): Promise<boolean> {
  if (waiting !== "children") return waiting !== undefined && isDecisionKind(waiting);
  const { runs } = await listRuns(store, { parentRef: runRef, state: "queued" }, { limit: CHILDREN_SEEN });
  return (await Promise.all(runs.map((child) => awaitsDecision(store, child)))).includes(true);
}

/**
 * Waits until it is a run's turn. If one ahead of it asks the end user something, neither would ever go on, so that
 * question is given in place of the answer.
 */
async function* awaitTurn(store: Store, chat: Chat, runRef: string, answer: Answer, signal?: AbortSignal) {
  let hasOthers = false;
  const ahead = async () => {
    const line = await outlasting(store, () => sessionRuns(store, chat, "line"), signal);
    hasOthers ||= line.length > 1;
    return line.indexOf(runRef) > 0 ? line[0] : undefined;
  };
  let first = await ahead();
  // A stream holds one message, so the page has to fetch the other answers.
  if (hasOthers) yield { type: "data-stale", data: {}, transient: true } as const;
  for (; first && !signal?.aborted; first = await ahead()) {
    const projection = new ChatProjection();
    for await (const run of followRun(store, first, { signal, isUnderWay: true })) {
      if (!run && (await ahead()) !== first) break;
      if (!run || !isSameOwner(run.body.request, chat)) continue;
      for (const entry of run.journal) projection.add(entry);
      if (openQuestion(run, projection)) {
        yield* answer.show(projection.questionEvents());
        return yield* answer.end();
      }
      yield* answer.waitFor(await outlasting(store, () => awaitsDecision(store, run), signal));
    }
  }
}

async function* follow(store: Store, chat: Chat, runRef: string, answer: Answer, signal?: AbortSignal) {
  yield answer.start();
  yield* awaitTurn(store, chat, runRef, answer, signal);
  if (answer.isOver) return;
  for await (const run of followRun(store, runRef, {
    signal,
    onText: answer.liveText.hear,
    isUnderWay: true,
  })) {
    if (run) {
      const { outcome } = run.record;
      const isAsking = () => answer.hasBegun && openQuestion(run, answer.projection) !== undefined;
      const isWaiting = await outlasting(store, () => awaitsDecision(store, run), signal);
      if (!isWaiting) yield* answer.waitFor(false);
      yield* answer.read(run.journal);
      if (outcome || isAsking()) yield* answer.end(outcome);
      if (answer.isOver) return;
      yield* answer.waitFor(isWaiting);
    }
    yield* answer.readLiveText();
  }
}

function* replay({ journal, outcome }: ChatRun, answer: Answer) {
  yield answer.start();
  yield* answer.read(journal);
  yield* answer.end(outcome);
}

/** The answer to a message of a live run, from its start. */
export const liveAnswer =
  (store: Store, chat: Chat, runRef: string, messageId: string, isOpening: boolean): Chunks =>
  (signal) =>
    follow(store, chat, runRef, new Answer(messageId, isOpening), signal);

export function answerOf(store: Store, chat: Chat, run: ChatRun, messageId: string): Chunks {
  const isOpening = messageId === run.opening.id;
  if (!run.outcome) return liveAnswer(store, chat, run.runRef, messageId, isOpening);
  return () => replay(run, new Answer(messageId, isOpening));
}

/** The answer that is under way, if one is. */
export async function resumeChat(store: Store, chat: Chat): Promise<Chunks | undefined> {
  const run = answering(await readLiveRuns(store, chat));
  const message = run && messagesIn(run).at(-1);
  return message && answerOf(store, chat, run, message.id);
}
