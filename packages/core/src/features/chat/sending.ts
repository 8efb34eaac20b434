import type { ChatInput, DecisionEntry } from "@runlease/contract";
import { MAX_CHAT_CHARS, messageOf, nameSchema, parseInput, textSchema } from "@runlease/contract";
import { z } from "zod";
import { cancelRun, decideCall } from "../../engine/runs/control-runs.js";
import { findRun } from "../../engine/runs/read-runs.js";
import { askEntryOf } from "../../engine/state/stored-run.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";
import type { Deployment } from "../callbacks/deployment.js";
import { sessionRuns } from "../sessions/stored-sessions.js";
import { retry } from "../submissions/retrying.js";
import { submit } from "../submissions/submitting.js";
import { ChatError } from "./chat-errors.js";
import type { ChatRun } from "./chat-runs.js";
import { dedupeKeyOf, messagesIn, readChatRun, readChatRuns } from "./chat-runs.js";
import type { Chunks } from "./following.js";
import { answerOf, liveAnswer } from "./following.js";
import type { Chat } from "./stored-tokens.js";
import { countMessage, isSameOwner } from "./stored-tokens.js";

export interface Sent {
  /** It started a run, answered a question, retried a failed run, or had been sent before. */
  effect: "started" | "answered" | "retried" | "replayed";
  chunks: Chunks;
}

/** What the first copy of a message decided, so that copies which arrive together do one thing. */
interface Note {
  sum: string;
  answers?: { runRef: string; callId: string; askEntry: number };
}

const messageSchema = z.object({
  id: nameSchema,
  text: textSchema.max(MAX_CHAT_CHARS, `must be at most ${MAX_CHAT_CHARS} characters`),
});

function parseMessage(input: unknown): ChatInput {
  try {
    return parseInput(messageSchema, input);
  } catch (error) {
    throw new ChatError("INVALID_INPUT", `The message cannot be sent. ${messageOf(error)}`);
  }
}

const edited = () =>
  new ChatError("CONFLICT", "A message cannot be changed once it is sent. Send a new one.");

const hasMessage = (id: string) => (run: ChatRun | undefined) =>
  run !== undefined && messagesIn(run).some((message) => message.id === id);

const isImportedAfter =
  (time: string) =>
  ({ journal: [first] }: ChatRun) =>
    first?.type === "import" && Object(first).atMs >= Date.parse(time);

async function lastSuccessor(store: Store, runRef: string) {
  let run = await findRun(store, runRef);
  while (run?.fields.successor) run = await findRun(store, run.fields.successor);
  return run;
}

async function sendAgain(
  store: Deployment,
  chat: Chat,
  run: ChatRun,
  { id, text }: ChatInput,
  isResend: boolean,
): Promise<Sent> {
  const messages = messagesIn(run);
  if (messages.find((message) => message.id === id)?.text !== text) throw edited();
  const last =
    run.outcome === "failed" && messages.at(-1)?.id === id && (await lastSuccessor(store, run.runRef));
  // A run that was cancelled or refused stays so: someone meant that.
  if (!last) return { effect: "replayed", chunks: answerOf(store, chat, run, id) };
  const answerIn = (runRef: string) => liveAnswer(store, chat, runRef, id, id === run.opening.id);
  if (isResend || last.record.outcome !== "failed")
    return { effect: "replayed", chunks: answerIn(last.runRef) };
  // A retry costs as a message does.
  await countMessage(store, chat, `retry ${last.runRef}`, {});
  const { run: next } = await retry(store, last.runRef, {}, { reach: chat.reach });
  return { effect: "retried", chunks: answerIn(next.runRef) };
}

/** Gives nothing if someone else has answered first, or the run has ended. */
async function sendAnswer(
  store: Store,
  chat: Chat,
  { id, text }: ChatInput,
  to: NonNullable<Note["answers"]>,
) {
  // The text is not held to the question's schema: a person writes as they like, and the model can ask again.
  const entry: DecisionEntry = {
    ...{ type: "decision", callId: to.callId, decision: "resolve", result: text, messageId: id },
    decidedBy: `${chat.userId ?? "the end user"} (via chat)`,
    decidedAt: new Date(store.agreement.nowMs).toISOString(),
  };
  const { status } = await decideCall(store, to.runRef, to.askEntry, entry);
  if (status !== "decided" && !hasMessage(id)(await readChatRun(store, chat, to.runRef))) return undefined;
  const effect: Sent["effect"] = status === "decided" ? "answered" : "replayed";
  return { effect, chunks: liveAnswer(store, chat, to.runRef, id, false) };
}

export async function sendChat(
  store: Deployment,
  chat: Chat,
  input: unknown,
  { trace, isResend = false }: { trace?: string; isResend?: boolean } = {},
): Promise<Sent> {
  const message = parseMessage(input);
  const { id, text } = message;
  const { runs } = await readChatRuns(store, chat);
  const known = runs.find(hasMessage(id));
  if (known) return sendAgain(store, chat, known, message, isResend);

  const { runRef = "", question } = runs.find((run) => run.question) ?? {};
  const sum = sha256(chat.epoch + text);
  const answers = question && { runRef, callId: question.callId, askEntry: askEntryOf(question.ask) };
  const note = await countMessage<Note>(store, chat, `message ${id}`, { sum, answers });
  if (note.sum !== sum) throw edited();
  const answered = note.answers && (await sendAnswer(store, chat, message, note.answers));
  if (answered) return answered;

  const { agent, space, session: sessionId, userId, context, reach } = chat;
  const request = { agent, space, sessionId, userId, context, task: text, dedupeKey: dedupeKeyOf(id) };
  const submitter = { reach, origin: { trace } };
  let { run, deduplicated } = await submit(store, request, submitter);
  // That run was of the conversation which an import has since replaced.
  if (deduplicated && runs.some(isImportedAfter(run.submittedAt)))
    ({ run, deduplicated } = await submit(store, { ...request, reuse: "live" }, submitter));
  // A run that failed before it said anything has left the conversation.
  const dropped = deduplicated && run.outcome && (await readChatRun(store, chat, run.runRef));
  if (dropped) return sendAgain(store, chat, dropped, message, isResend);
  return {
    effect: deduplicated ? "replayed" : "started",
    chunks: liveAnswer(store, chat, run.runRef, id, true),
  };
}

export async function cancelChat(store: Store, chat: Chat): Promise<{ cancelled: number }> {
  let cancelled = 0;
  // From the back, so that none gets its turn meanwhile.
  for (const runRef of (await sessionRuns(store, chat, "line")).reverse()) {
    const run = await findRun(store, runRef);
    if (!run || !isSameOwner(run.body.request, chat)) continue;
    if ((await cancelRun(store, runRef)).cancelRequestedAt) cancelled++;
  }
  return { cancelled };
}
