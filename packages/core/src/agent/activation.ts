import type { EndEntry, Form, Label, RunErrorCode, RunOptions, Setup } from "@runlease/contract";
import { fits } from "../confidentiality/labels.js";
import { summaryOf } from "../journal/summary.js";
import { Context } from "./context.js";
import { JournalWriter } from "./journal-writer.js";
import type { SharedParts } from "./model.js";
import { ModelChoice } from "./model-choice.js";
import type { AgentHost, ClaimedRun, CommitStep, Exit, Lease, Lookups, Verdict } from "./ports.js";
import { joinOptions } from "./run-options.js";
import type { AgentTool } from "./tools.js";
import { toolAbility, versionIn } from "./tools.js";
import { WorkClock } from "./work-clock.js";

const MAX_BACKOFF_MS = 60_000;
const FIRST_REFUSAL_MS = 200;
/** As long as the gate's own longest pause. */
const LONGEST_REFUSAL_MS = 30_000;
const LOOK_AGAIN_MS = 1000;

/** How a step came out: the driver is done with the run, or with undefined it goes on. */
export type StepResult = Promise<Exit | undefined>;

/** Doubles with each failure, and is spread over its upper half so that runs do not come back together. */
export const backoffMs = (baseMs: number, failures: number, random = Math.random()) =>
  Math.round(Math.min(baseMs * 2 ** failures, Math.max(MAX_BACKOFF_MS, baseMs)) * (0.5 + random / 2));

export function exitOf([status]: Verdict): Exit | undefined {
  return status === "ended" || status === "parked" || status === "released" || status === "lost"
    ? { kind: status }
    : undefined;
}

/** Gives up the slot until a worker has some of `resource` to spare. */
export function waitingStep(
  form: Form,
  wait: { kind: "provider" | "capacity"; resource: string; forMs: number },
): CommitStep {
  if (form > 1) return { type: "park", entries: [], ...wait };
  // An older release's workers must be able to go on with this run, and they know no such line.
  return { type: "release", kind: wait.kind, delayMs: wait.forMs + backoffMs(2 * LOOK_AGAIN_MS, 0) };
}

/** One claim of a run: what the driver's steps share, and the ways in which they let go of it. */
export class Activation {
  readonly journal: JournalWriter;
  readonly clock: WorkClock;
  readonly options: RunOptions;
  readonly models: ModelChoice;
  /** Undefined for the live lane. */
  lane: "batch" | undefined;
  setup: Setup = { system: "", tools: [] };
  context = new Context();
  /** What its prompts share with other runs', for as long as its model and its thread stay the same. */
  sharedParts: { key: string; parts: SharedParts } | undefined;

  constructor(
    readonly run: ClaimedRun,
    readonly lease: Lease,
    readonly lookups: Lookups,
    readonly host: AgentHost,
  ) {
    this.clock = new WorkClock(run.workedMs, run.limits.maxWorkingMs, () => lease.abort());
    this.journal = new JournalWriter(run, lease, this.clock);
    this.lane = run.lane;
    this.options = joinOptions(host.options, run.options);
    const model = this.state.model ?? run.request.model ?? host.defaultModel;
    this.models = new ModelChoice(model, this.options, run.refusedMs);
  }

  get state() {
    return this.journal.state;
  }

  /** A name for the turns that follow a change to the prompt, after which no earlier thinking may be sent. */
  get newThread() {
    return `${this.run.runRef}:${this.journal.length}`;
  }

  /** The space's ceiling is read afresh each time, since it can be lowered during a run. */
  async admits(label: Label): Promise<boolean> {
    if (label.length === 0) return true;
    return fits(label, this.run.request.maxConfidentiality) && fits(label, await this.lookups.spaceCeiling());
  }

  async take(step: CommitStep): StepResult {
    return exitOf(await this.journal.commit(step));
  }

  fail(errorCode: RunErrorCode, error: string): StepResult {
    return this.finish({ type: "end", error }, errorCode);
  }

  finish(end: EndEntry, errorCode?: RunErrorCode): StepResult {
    return this.take({
      type: "finish",
      errorCode,
      entries: [end],
      summary: summaryOf(this.state, end, this.run.unresolvedBelow),
    });
  }

  /** This worker's tool of that name, unless the run began with another version of it. */
  toolFor(name: string): AgentTool | undefined {
    const tool = this.host.tools.get(name);
    return (versionIn(this.setup, name) ?? tool?.version) === tool?.version ? tool : undefined;
  }

  /** Routes by all that is needed: by only what is missing here, two workers could pass the run back and forth. */
  parkForTools(needed: string[]): StepResult {
    const names = [...new Set(needed)];
    const abilityOf = (name: string) => toolAbility(name, versionIn(this.setup, name));
    const isServerTool = (name: string) => this.options.serverTools?.some((tool) => tool.name === name);
    const missing = names.filter((name) => !this.toolFor(name) && !isServerTool(name)).map(abilityOf);
    const isPinned = names.some((name) => abilityOf(name) !== name) || undefined;
    return this.take({
      type: "park",
      kind: "worker",
      tools: names.map(abilityOf),
      isPinned,
      entries: [{ type: "needs", tools: missing }],
    });
  }

  waitFor(kind: "provider" | "capacity", resource: string, forMs = 0): StepResult {
    return this.take(waitingStep(this.run.form, { kind, resource, forMs }));
  }

  /** A request that is refused every time must not keep pausing the calls that would pass, so it backs off by itself. */
  waitOutRefusal(atMostMs = LONGEST_REFUSAL_MS): StepResult {
    const delayMs = Math.min(
      backoffMs(FIRST_REFUSAL_MS, this.journal.refusals),
      LONGEST_REFUSAL_MS,
      Math.ceil(atMostMs),
    );
    return this.take({ type: "release", kind: "provider", delayMs, isRefusal: true });
  }

  /** Moves the run to where an older release's workers do not look, since they would get it wrong. */
  leaveOlderWorkers(): StepResult {
    return this.take({ type: "release", delayMs: 0, raisesForm: true });
  }

  /** Gives the run back with no attempt spent. */
  handBack(kind?: "provider"): StepResult {
    return this.take({ type: "release", kind, delayMs: 0 });
  }

  /** Spends an attempt. The caller has journalled the fault. */
  retryLater(atLeastMs = 0): StepResult {
    const delayMs = Math.max(
      backoffMs(this.host.retryBackoffMs, this.journal.failures),
      Math.ceil(atLeastMs),
      1,
    );
    return this.take({ type: "release", kind: "retry", delayMs, isFailure: true });
  }
}
