import { isServerCall } from "@runlease/contract";
import type { AgentTool, Model, ModelOutcome, Prompt } from "@runlease/core/agent";
import { ProcessRegistry } from "@runlease/core/service";
import { Counter, Gauge, Histogram } from "prom-client";

const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
const MAX_MODELS = 50;

const secondsSince = (startMs: number) => (performance.now() - startMs) / 1000;

/** This process's own figures. The fleet's totals are in Redis. */
export class WorkerMetrics {
  readonly registry = new ProcessRegistry();
  private readonly answered = new Set<string>();
  private readonly unanswered = new Set<string>();

  private readonly histogram = (name: string, help: string, labelNames: string[]) =>
    new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  private readonly counter = (name: string, help: string, labelNames: string[] = []) =>
    new Counter({ name, help, labelNames, registers: [this.registry] });

  readonly queueWait = this.histogram("runlease_queue_wait_seconds", "From runnable to claimed.", [
    "priority",
  ]);
  readonly lostLeases = this.counter("runlease_leases_lost_total", "Leases that this worker lost.");
  readonly cacheWait = this.counter(
    "runlease_cache_wait_seconds_total",
    "Time that calls waited for another to warm the provider's cache, summed over the calls.",
  );
  readonly mends = this.counter(
    "runlease_mends_total",
    "Odd replies that were mended, and refused prompts that were changed.",
    ["kind"],
  );
  readonly compactions = this.counter(
    "runlease_compactions_total",
    "Contexts that were shed or summarised, and summaries that could not be used.",
    ["kind"],
  );
  readonly fallbacks = this.counter(
    "runlease_fallbacks_total",
    "Calls that passed over this model for the next one.",
    ["model", "reason"],
  );
  readonly batches = this.counter("runlease_batches_total", "What became of provider batches.", ["event"]);
  private readonly serverCalls = this.counter(
    "runlease_server_tool_calls_total",
    "Calls of the provider's own tools.",
    ["tool"],
  );
  private readonly turns = this.histogram(
    "runlease_turn_duration_seconds",
    "Model calls that gave a reply.",
    ["model"],
  );
  private readonly firstTokens = this.histogram(
    "runlease_time_to_first_token_seconds",
    "From request to first content.",
    ["model"],
  );
  private readonly tools = this.histogram("runlease_tool_duration_seconds", "Tool calls.", [
    "tool",
    "outcome",
  ]);
  private readonly errors = this.counter("runlease_provider_errors_total", "Model calls that failed.", [
    "model",
    "type",
  ]);
  private readonly throttled = this.counter(
    "runlease_throttled_seconds_total",
    "Time that calls waited for the provider's quota, summed over the calls.",
    ["model"],
  );

  constructor(state: { slots: number; slotsInUse(): number; isReady(): boolean }) {
    const gauge = (name: string, help: string, read: () => number) =>
      new Gauge({
        name,
        help,
        registers: [this.registry],
        collect() {
          this.set(read());
        },
      });
    gauge("runlease_slots", "This worker's concurrency.", () => state.slots);
    gauge("runlease_slots_in_use", "Runs that this worker holds.", state.slotsInUse);
    gauge("runlease_worker_ready", "1 while this worker claims runs.", () => Number(state.isReady()));
  }

  /** Callers choose the model, so only so many get a label of their own. Made-up names cannot use up the real ones'. */
  modelLabel(model: string, hasAnswered = false): string {
    if (this.answered.has(model)) return model;
    const labelled = hasAnswered ? this.answered : this.unanswered;
    if (labelled.size < MAX_MODELS) labelled.add(model);
    return labelled.has(model) ? model : "other";
  }

  countThrottled(model: string, seconds: number): void {
    this.throttled.inc({ model: this.modelLabel(model) }, seconds);
  }

  measureModel(inner: Model): Model {
    return {
      countTokens: (prompt, signal) => inner.countTokens(prompt, signal),
      call: async (prompt, call) => {
        const labels = (hasAnswered: boolean) => ({ model: this.modelLabel(prompt.model, hasAnswered) });
        const startMs = performance.now();
        const onFirstToken = () => {
          this.firstTokens.observe(labels(true), secondsSince(startMs));
          call.onFirstToken?.();
        };
        const outcome = await inner.call(prompt, { ...call, onFirstToken });
        if (outcome.kind === "reply") this.turns.observe(labels(true), secondsSince(startMs));
        this.countOutcome(prompt, outcome);
        return outcome;
      },
    };
  }

  /** Of a call in either lane. */
  countOutcome(prompt: Prompt, outcome: ModelOutcome): void {
    if (outcome.kind === "fault" && outcome.fault !== "aborted")
      this.errors.inc({ model: this.modelLabel(prompt.model, false), type: outcome.type });
    for (const { name } of outcome.kind === "reply" ? outcome.content.filter(isServerCall) : []) {
      // Code execution has several names, such as bash_code_execution.
      const tool = prompt.serverTools?.find((offered) => String(name).endsWith(offered.name));
      this.serverCalls.inc({ tool: tool?.name ?? "other" });
    }
  }

  measureTool(inner: AgentTool): AgentTool {
    return {
      ...inner,
      run: async (args, context) => {
        const startMs = performance.now();
        const ran = await inner.run(args, context);
        const outcome = ran.kind !== "result" ? ran.kind : ran.isError ? "error" : "ok";
        this.tools.observe({ tool: inner.definition.name, outcome }, secondsSince(startMs));
        return ran;
      },
    };
  }
}
