import { collectDefaultMetrics, Registry } from "prom-client";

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

/** A registry that also reports the process's memory, CPU, garbage collection and event-loop lag. */
export class ProcessRegistry extends Registry {
  override async metrics(): Promise<string> {
    return (await Promise.all([super.metrics(), runtimeRegistry().metrics()])).join("\n");
  }
}
