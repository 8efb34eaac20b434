import type { Entry, EventOf, RunEvent, RunRecord, TokenCounts, TurnEntry } from "@runlease/contract";
import { isServerCall, isToolUse, promptTokens } from "@runlease/contract";
import { emptyState } from "./agent-state.js";
import { apply } from "./state.js";
import { turnKind } from "./turns.js";

/** Stands for the Session event of a child, which is made from the child's own journal. */
export interface ChildFinished {
  kind: "Child";
  childRef: string;
}

/** Why a script, not a worker, ended a run. */
export type StopCause = "cancel" | "parent" | "deadline" | "expired" | "lost" | "unrouted" | "attempts";

function turnStop(turn: TurnEntry) {
  const kind = turnKind(turn);
  if (kind === "calls") return "ToolCalls";
  if (kind === "answer") return "EndTurn";
  return turn.stopReason === "max_tokens" ? "MaxOutputTokens" : "Incomplete";
}

const usageEvent = (
  turn: number,
  model: string,
  counts: TokenCounts,
  isFinal: boolean,
): EventOf<"Usage"> => ({
  kind: "Usage",
  turn,
  model,
  input_tokens: counts.input === undefined ? undefined : promptTokens(counts),
  output_tokens: counts.output,
  cached_input_tokens: counts.cacheRead,
  cache_creation_input_tokens: counts.cacheWrite,
  reasoning_output_tokens: counts.reasoning,
  final_usage: isFinal,
});

export function terminalStatus(
  { errorCode }: RunRecord,
  cause: StopCause | undefined,
): Pick<EventOf<"Terminal">, "stop_reason" | "exit_status"> {
  if (!errorCode) return { stop_reason: "Completed", exit_status: 0 };
  if (cause === "expired") return { stop_reason: "ApprovalRequired", exit_status: 4 };
  if (cause === "unrouted") return { stop_reason: "NoLocalExecutor", exit_status: 3 };
  if (errorCode === "LIMIT_REACHED") return { stop_reason: "StepBudget", exit_status: 3 };
  return errorCode === "REFUSED" ? { stop_reason: "Refused", exit_status: 3 } : { exit_status: 1 };
}

/** Turns a journal into events as it grows. The events of a prefix are a prefix of the events. */
export class EventProjection {
  private state = emptyState;
  private isRouted = false;
  private isRepairing = false;
  private missingTools: string[] = [];
  private readonly protocol: string;

  constructor({ taskId, taskVersion }: Pick<RunRecord, "taskId" | "taskVersion">) {
    this.protocol = taskId === undefined ? "agent-run@1" : `${taskId}@${taskVersion}`;
  }

  add(entry: Entry): (RunEvent | ChildFinished)[] {
    this.state = apply(this.state, entry);
    const turn = this.state.turns;
    switch (entry.type) {
      case "start":
        return this.route(true);
      case "turn": {
        const phase = this.isRepairing ? "Arguments" : "Selection";
        this.isRepairing = false;
        const asksForCalls = turnKind(entry) === "calls";
        const calls = [
          ...entry.content.filter(isServerCall),
          ...(asksForCalls ? entry.content.filter(isToolUse) : []),
        ];
        return [
          { kind: "Turn", turn, phase, model: entry.model, turn_stop: turnStop(entry) },
          ...calls.map(
            ({ id, name, input }): RunEvent => ({
              kind: "ToolCall",
              turn,
              call_id: id,
              name,
              arguments: JSON.stringify(input),
            }),
          ),
          usageEvent(turn, entry.model, entry.counts, true),
        ];
      }
      case "compaction":
        return [{ ...usageEvent(turn + 1, entry.model, entry.counts ?? {}, true), compaction: entry.kind }];
      case "fault":
        return entry.counts && entry.model ? [usageEvent(turn + 1, entry.model, entry.counts, false)] : [];
      case "ask":
        return [{ kind: "Approval", actions: entry.calls.map(({ name }) => name) }];
      case "result":
        return entry.childRef ? [{ kind: "Child", childRef: entry.childRef }] : [];
      case "repair":
        this.isRepairing = true;
        return [];
      case "needs":
        this.missingTools = entry.tools;
        return [];
      default:
        return [];
    }
  }

  /** The last events, once the record is terminal and every entry has been added. */
  end(record: RunRecord, cause: StopCause | undefined): (RunEvent | ChildFinished)[] {
    const unanswered = this.state.calls.filter((call) => !call.result);
    const unapproved = unanswered.filter((call) => call.asked).map(({ name }) => name);
    const unperformed = cause === "unrouted" ? this.missingTools : unapproved;
    const status = terminalStatus(record, cause);
    return [
      ...this.route(cause !== "unrouted"),
      ...unanswered.flatMap(({ childRef }): ChildFinished[] =>
        childRef ? [{ kind: "Child", childRef }] : [],
      ),
      {
        kind: "Terminal",
        ...status,
        protocol: this.protocol,
        steps: record.toolCalls,
        error: status.stop_reason ? undefined : record.error,
        unperformed_actions: unperformed.length > 0 ? unperformed : undefined,
      },
    ];
  }

  private route(accepted: boolean): RunEvent[] {
    if (this.isRouted) return [];
    this.isRouted = true;
    return [{ kind: "Route", protocol: this.protocol, accepted }];
  }
}
