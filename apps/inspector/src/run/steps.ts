import type { JournalLine, ToolUseBlock } from "@runlease/contract";
import { isToolUse } from "@runlease/contract";

export type Line<Type extends JournalLine["type"]> = Extract<JournalLine, { type: Type }>;

/** A tool call, with all that the journal says of it afterwards. */
export interface CallStory {
  call: ToolUseBlock;
  intents: Line<"intent">[];
  decisions: Line<"decision">[];
  /** It is under way with no worker. */
  awaits?: "result" | "timer";
  childRef?: string;
  result?: Line<"result">;
}

export interface Turn extends Line<"turn"> {
  number: number;
  calls: Map<string, CallStory>;
  /** It was paid for by the run that this one retries. */
  isInherited: boolean;
}

export type TranscriptItem = Turn | Line<"compaction" | "fault" | "lost" | "steer" | "repair" | "retry">;

/** The journal as a reader wants it: each call's entries gathered under the turn that made it. */
export function stepsOf(entries: JournalLine[]): TranscriptItem[] {
  const steps: TranscriptItem[] = [];
  const ownFrom = entries.findLastIndex(({ type }) => type === "retry");
  let calls = new Map<string, CallStory>();
  let number = 0;
  for (const [index, entry] of entries.entries()) {
    const story = "callId" in entry ? calls.get(entry.callId) : undefined;
    switch (entry.type) {
      case "turn":
        calls = new Map(
          entry.content.filter(isToolUse).map((call) => [call.id, { call, intents: [], decisions: [] }]),
        );
        steps.push({ ...entry, number: ++number, calls, isInherited: index < ownFrom });
        break;
      case "intent":
        if (story && entry.awaits) story.awaits = entry.awaits.kind;
        else story?.intents.push(entry);
        break;
      case "decision":
        story?.decisions.push(entry);
        break;
      case "spawn":
        if (story) story.childRef = entry.childRef;
        break;
      case "result":
        if (story) story.result = entry;
        break;
      case "compaction":
      case "fault":
      case "lost":
      case "steer":
      case "repair":
      case "retry":
        steps.push(entry);
    }
  }
  return steps;
}

export const setbackText = (step: Line<"fault" | "lost">) =>
  step.type === "lost" ? "Its worker was lost, and the lease ran out." : step.message;
