import type { Json, JsonObject, Label, Setup, ToolContent, ToolDefinition } from "@runlease/contract";

/** What happens to a call that was started and has no journalled result. */
export type OnCrash = "ask" | "retry" | "report";

/** Who a tool is working for. */
export interface ToolCaller {
  runRef: string;
  space: string;
  userId?: string;
  /** The request's `context`, or `{}`. The model never sees it. */
  context: JsonObject;
}

export interface ToolContext extends ToolCaller {
  /** The same on every execution of one call, across attempts and `retry`. */
  idempotencyKey: string;
  /** Fires on timeout, cancellation, a lost lease or the end of a drain. */
  signal: AbortSignal;
  /** For a deferred tool: whoever has this can give the call's result. It too is the same on every execution. */
  completionToken?: string;
}

export type ToolOutcome =
  /** The tool returned or threw. `content` is bounded, well-formed and not empty. */
  | { kind: "result"; content: ToolContent; isError: boolean }
  /** It ran past its time limit, so it may or may not have had its effect. */
  | { kind: "timeout"; timeoutMs: number }
  /** The run's signal fired or the tool's server died, and no result came. */
  | { kind: "interrupted" };

export type ToolCheck =
  | { ok: true; needsApproval: boolean }
  | { ok: false; problem: string }
  /** Checking is slow, and this has no room now. */
  | { ok: false; busy: Share };

/** Something that a worker lets only so many use at once, such as a tool server. */
export interface Share {
  name: string;
  readonly hasRoom: boolean;
  /** Gives the function that ends the use, which may be called twice, or undefined if there is no room. */
  take(): (() => void) | undefined;
}

/** A tool as the agent sees it. Neither method throws. */
export interface AgentTool {
  definition: ToolDefinition;
  /** For the model, and shared with other tools: a prompt holds it once. */
  instructions?: string;
  onCrash: OnCrash;
  label: Label;
  /** A chat's end user sees its arguments and results. */
  isVisible?: boolean;
  version?: string;
  /** `run` only starts the work, and the result comes later. */
  deferred?: { timeoutMs?: number };
  share?: Share;
  /** Validates the model's arguments and asks the approval rule. It has no effect. */
  check(args: Json, caller: ToolCaller): Promise<ToolCheck>;
  run(args: Json, context: ToolContext): Promise<ToolOutcome>;
}

/** What runs are routed by. No tool's name can hold an `@`. */
export const toolAbility = (name: string, version: string | undefined) =>
  version === undefined ? name : `${name}@${version}`;

/** The version that a run holds a tool to, if any. A tool may be named `constructor`. */
export const versionIn = ({ versions }: Setup, name: string) =>
  versions && Object.hasOwn(versions, name) ? versions[name] : undefined;
