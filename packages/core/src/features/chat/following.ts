import type { ChatChunk } from "@runlease/contract";
import { isDecisionKind } from "@runlease/contract";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import type { Store } from "../../redis/store.js";
import { followRun } from "../reading/following.js";
import { sessionRuns } from "../sessions/stored-sessions.js";
import { Answer } from "./answer.js";
import type { ChatRun } from "./chat-runs.js";
import { answering, messagesIn, openQuestion, readLiveRuns } from "./chat-runs.js";
import { ChatProjection } from "./projection.js";
import type { Chat } from "./stored-tokens.js";
import { isSameOwner } from "./stored-tokens.js";

export type Chunks = (signal?: AbortSignal) => AsyncIterable<ChatChunk> | Iterable<ChatChunk>;

const awaitsDecision = ({ record: { waitingFor } }: RunWithJournal) =>
  waitingFor !== undefined && isDecisionKind(waitingFor.kind);

/**
 * Waits until it is a run's turn. If one ahead of it asks the end user something, neither would ever go on, so that
 * question is given in place of the answer.
 */
async function* awaitTurn(store: Store, chat: Chat, runRef: string, answer: Answer, signal?: AbortSignal) {
  const ahead = async () => {
    const line = await sessionRuns(store, chat, "line");
    return line.indexOf(runRef) > 0 ? line[0] : undefined;
  };
  for (let first = await ahead(); first && !signal?.aborted; first = await ahead()) {
    const projection = new ChatProjection();
    for await (const run of followRun(store, first, { signal })) {
      if (!run && (await ahead()) !== first) break;
      if (!run || !isSameOwner(run.body.request, chat)) continue;
      for (const entry of run.journal) projection.add(entry);
      if (openQuestion(run, projection)) {
        yield* answer.show(projection.questionEvents());
        return yield* answer.end();
      }
      yield* answer.waitFor(awaitsDecision(run));
    }
  }
}

async function* follow(store: Store, chat: Chat, runRef: string, answer: Answer, signal?: AbortSignal) {
  yield answer.start();
  yield* awaitTurn(store, chat, runRef, answer, signal);
  if (answer.isOver) return;
  for await (const run of followRun(store, runRef, { signal, onText: answer.liveText.hear })) {
    if (run) {
      const { outcome } = run.record;
      const isAsking = () => answer.hasBegun && openQuestion(run, answer.projection) !== undefined;
      if (!awaitsDecision(run)) yield* answer.waitFor(false);
      yield* answer.read(run.journal);
      if (outcome || isAsking()) yield* answer.end(outcome);
      if (answer.isOver) return;
      yield* answer.waitFor(awaitsDecision(run));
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
