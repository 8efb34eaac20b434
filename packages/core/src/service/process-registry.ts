import { Counter, collectDefaultMetrics, Registry } from "prom-client";
import type { Troubles } from "../redis/troubles.js";

/** Gauges named like counters, which `promtool check metrics` refuses. Each has a sibling without the suffix. */
const MISNAMED = ["handles", "requests", "resources"].map((kind) => `nodejs_active_${kind}_total`);

let runtime: Registry | undefined;

// Its monitors cannot be stopped, and wake an idle process. So there is one set, from the first scrape on.
function runtimeRegistry(): Registry {
  if (runtime) return runtime;
  runtime = new Registry();
  collectDefaultMetrics({ register: runtime });
  for (const name of MISNAMED) runtime.removeSingleMetric(name);
  return runtime;
}

/** A registry that also reports the process's background errors, memory, CPU, garbage collection and event-loop lag. */
export class ProcessRegistry extends Registry {
  watch(troubles: Troubles): void {
    new Counter({
      name: "runlease_background_errors_total",
      help: "Errors of work that has no caller to report to. The log has their causes.",
      labelNames: ["activity"],
      registers: [this],
      collect() {
        this.reset();
        for (const [activity, count] of troubles.counts) this.inc({ activity }, count);
      },
    });
  }

  override async metrics(): Promise<string> {
    return (await Promise.all([super.metrics(), runtimeRegistry().metrics()])).join("\n");
  }
}
