import type {
  Block,
  ChatChunk,
  ChatData,
  ChatInput,
  ChatOutcome,
  DecisionEntry,
  Entry,
  Json,
  ToolContent,
  TurnEntry,
} from "@runlease/contract";
import { isServerCall, isServerResult, isText, isToolUse, parseJson } from "@runlease/contract";
import { ASK_USER, questionOf } from "../../agent/wait-tools.js";
import { turnKind } from "../../journal/turns.js";

export type ToolChunk = Extract<ChatChunk, { toolCallId: string }>;

/** All that an end user learns of a run. A `message` is theirs, and starts a new answer. */
export type ChatEvent =
  | ({ type: "message" } & ChatInput)
  | { type: "text"; text: string }
  | { type: "retraction" }
  | ToolChunk
  | ChatData;

const TOOL_FAILED = "This step did not succeed.";

/** The id of the answer to a message. It is the same in every replay, also of a retry. */
export const answerId = (messageId: string) => `answer-${messageId}`;

export const entersConversation = (entry: Entry): entry is TurnEntry =>
  entry.type === "turn" && turnKind(entry) !== "unusable" && turnKind(entry) !== "halted";

/** As the live text has it: all of the blocks, with nothing between. */
export const textOf = (content: Block[]) =>
  content
    .filter(isText)
    .map(({ text }) => text)
    .join("");

/** A tool's value is journalled as its JSON text. */
function outputOf(content: ToolContent): Json {
  try {
    return typeof content === "string" ? (parseJson(content) as Json) : content;
  } catch {
    return content;
  }
}

/** Reads a journal as its end user may see it. Whatever is not picked out here never reaches them. */
export class ChatProjection {
  /** The calls without a result. `input` is absent for a hidden one. */
  private readonly open = new Map<string, { toolName: string; input?: Json }>();
  /** The arguments of the last turn's calls to `ask_user`. */
  private readonly mayAsk = new Map<string, Json>();
  /** Those that have been asked. They are put one at a time. */
  private readonly questions = new Set<string>();
  private shown: string | undefined;
  /** The last turn had some. */
  private hasText = false;

  /** The call whose question the end user has last been shown, until it is answered. */
  get question(): string | undefined {
    return this.shown;
  }

  add(entry: Entry): ChatEvent[] {
    if (entersConversation(entry)) return this.turn(entry);
    // The answer before it did not fit the result schema.
    if (entry.type === "repair") return this.hasText ? [{ type: "retraction" }] : [];
    if (entry.type === "result") {
      const { callId, content, isError } = entry;
      return [...this.close(callId, isError ? undefined : () => outputOf(content)), ...this.nextQuestion()];
    }
    if (entry.type === "decision" && entry.decision !== "approve")
      return [...this.decision(entry), ...this.nextQuestion()];
    if (entry.type !== "ask") return [];
    for (const { callId, kind } of entry.calls) if (kind === "answer") this.questions.add(callId);
    return this.nextQuestion();
  }

  /** For a run that did not complete. */
  end(outcome: ChatOutcome): ChatEvent[] {
    return [
      ...[...this.open.keys()].flatMap((callId) => this.close(callId)),
      { type: "data-ended", data: { outcome } },
    ];
  }

  /** Shows the open question, also to a reader who came later. */
  questionEvents(): ChatEvent[] {
    if (this.shown === undefined) return [];
    const data = questionOf(this.mayAsk.get(this.shown) ?? null);
    return [
      { type: "text", text: data.question },
      { type: "data-question", data: data.schema === undefined ? { question: data.question } : data },
    ];
  }

  private turn({ content, visible = [] }: TurnEntry): ChatEvent[] {
    const text = textOf(content);
    const events: ChatEvent[] = text ? [{ type: "text", text }] : [];
    this.hasText = text !== "";
    this.mayAsk.clear();
    for (const block of content) {
      if (isServerResult(block)) {
        const hasFailed = String(Object(block.content).type).endsWith("_error");
        events.push(...this.close(String(block.tool_use_id), hasFailed ? undefined : () => ({})));
      } else if (isToolUse(block) || isServerCall(block)) {
        const { id, name, input } = block;
        const isVisible = visible.includes(id);
        if (name === ASK_USER.name) this.mayAsk.set(id, input);
        if (name === ASK_USER.name && !isVisible) continue;
        this.open.set(id, { toolName: name, input: isVisible ? input : undefined });
        events.push(...this.announce(id));
      }
    }
    return events;
  }

  private decision({ callId, decision, result = null, messageId }: DecisionEntry): ChatEvent[] {
    const closed = this.close(callId, decision === "resolve" ? () => result : undefined);
    if (messageId === undefined) return closed;
    // The AI SDK takes an output only for a call of the same message.
    const stillOpen = [...this.open.keys()].flatMap((id) => this.announce(id));
    return [...closed, { type: "message", id: messageId, text: String(result) }, ...stillOpen];
  }

  private announce(toolCallId: string): ToolChunk[] {
    const { toolName = "", input = {} } = this.open.get(toolCallId) ?? {};
    return [{ type: "tool-input-available", toolCallId, toolName, input, providerExecuted: true }];
  }

  /** Without `output`, the call failed. Why is never told, even of a visible tool. */
  private close(toolCallId: string, output?: () => Json): ToolChunk[] {
    this.questions.delete(toolCallId);
    if (this.shown === toolCallId) this.shown = undefined;
    const call = this.open.get(toolCallId);
    if (!call) return [];
    this.open.delete(toolCallId);
    const of = { toolCallId, providerExecuted: true } as const;
    if (!output) return [{ type: "tool-output-error", errorText: TOOL_FAILED, ...of }];
    return [{ type: "tool-output-available", output: call.input === undefined ? {} : output(), ...of }];
  }

  private nextQuestion(): ChatEvent[] {
    if (this.shown !== undefined) return [];
    [this.shown] = this.questions;
    return this.questionEvents();
  }
}
