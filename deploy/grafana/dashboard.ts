// After a change, write dashboards/runlease.json again with: npx vitest run e2e/deploy --update
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder } from "@grafana/grafana-foundation-sdk/prometheus";
import { PanelBuilder as StatBuilder } from "@grafana/grafana-foundation-sdk/stat";
import { PanelBuilder as TimeseriesBuilder } from "@grafana/grafana-foundation-sdk/timeseries";

const DATASOURCE = { type: "prometheus", uid: "$datasource" };
const POOL = 'pool=~"$pool"';
const SPACE = 'space=~"$space"';
const PROCESSES = 'job=~"runlease-(worker|producer)"';
const USD = "currencyUSD";

const rate = (series: string, by = "") => `sum by (${by}) (rate(${series}[$__rate_interval]))`;
const increase = (series: string, by = "", range = "$__rate_interval") =>
  `sum by (${by}) (increase(${series}[${range}]))`;
const quantile = (q: number, histogram: string, by: string) =>
  `histogram_quantile(${q}, ${rate(`${histogram}_bucket`, `le, ${by}`)})`;
const percentiles = (histogram: string, by: string) => ({
  [`{{${by}}} p50`]: quantile(0.5, histogram, by),
  [`{{${by}}} p95`]: quantile(0.95, histogram, by),
});

/** One figure. With `warnAt`, it turns orange from that value on. */
function stat(title: string, unit: string, description: string, expr: string, warnAt?: number) {
  const steps = [{ value: null, color: "text" }, ...(warnAt ? [{ value: warnAt, color: "orange" }] : [])];
  return new StatBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .datasource(DATASOURCE)
    .withTarget(new DataqueryBuilder().refId("A").expr(expr).instant())
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .graphMode(common.BigValueGraphMode.None)
    .thresholds(new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps))
    .span(3)
    .height(4);
}

/** Lines over time. `queries` maps each legend to its query. */
function chart(title: string, unit: string, description: string, queries: Record<string, string>) {
  const targets = Object.entries(queries).map(([legend, expr], index) =>
    new DataqueryBuilder().refId("ABCDEF".charAt(index)).expr(expr).legendFormat(legend).range(),
  );
  return new TimeseriesBuilder()
    .title(title)
    .description(description)
    .unit(unit)
    .min(0)
    .datasource(DATASOURCE)
    .targets(targets)
    .fillOpacity(10)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .span(8)
    .height(8);
}

const now = () => [
  stat(
    "Running",
    "short",
    "Runs that a worker holds.",
    `sum(runlease_runs{${POOL},state=~"claimed|running"})`,
  ),
  stat(
    "Queued",
    "short",
    "Runs that wait for nothing but a slot.",
    `sum(runlease_runs{${POOL},state="queued",waiting_for=""})`,
  ),
  stat(
    "Oldest wait",
    "s",
    "The longest present wait for a slot.",
    `max(runlease_oldest_runnable_seconds{${POOL}})`,
    3600,
  ),
  stat(
    "Need a person",
    "short",
    "Runs that wait for an approval, an answer, or word of an interrupted tool.",
    `sum(runlease_runs{${POOL},waiting_for=~"approval|tool-outcome|answer"}) or 0 * sum(runlease_runs)`,
    1,
  ),
  stat("Ready workers", "short", "Workers that claim runs.", `sum(runlease_workers{${POOL},status="ready"})`),
  stat(
    "Completed",
    "short",
    "In the time range, over all pools.",
    `round(${increase('runlease_runs_finished_total{outcome="completed"}', "", "$__range")})`,
  ),
  stat(
    "Failed",
    "short",
    "In the time range, over all pools.",
    `round(${increase('runlease_runs_finished_total{outcome="failed"}', "", "$__range")})`,
    1,
  ),
  stat(
    "Spent",
    USD,
    "Estimated, in the time range.",
    increase(`runlease_cost_usd_total{${SPACE}}`, "", "$__range"),
  ),
];

const runs = () => [
  chart("Why runs wait", "short", "The runbook says what to do about each reason.", {
    slot: `sum(runlease_runs{${POOL},state="queued",waiting_for=""})`,
    "{{waiting_for}}": `sum by (waiting_for) (runlease_runs{${POOL},waiting_for!=""})`,
  }),
  chart("Finished a minute", "short", "By outcome and error code, over all pools.", {
    "{{outcome}} {{error_code}}": `60 * ${rate("runlease_runs_finished_total", "outcome, error_code")}`,
  }),
  chart(
    "Queue wait",
    "s",
    "From runnable to claimed, by priority.",
    percentiles("runlease_queue_wait_seconds", "priority"),
  ),
];

const money = () => [
  chart("Spend an hour by space", USD, "The ten that spend most. Unpriced models are left out.", {
    "{{space}}": `topk(10, 3600 * ${rate(`runlease_cost_usd_total{${SPACE}}`, "space")})`,
  }),
  chart("Spend an hour by model", USD, "Estimated from the price table.", {
    "{{model}}": `3600 * ${rate(`runlease_cost_usd_total{${SPACE}}`, "model")}`,
  }),
  chart("Tokens a minute", "short", "The four types are disjoint.", {
    "{{type}}": `60 * ${rate(`runlease_tokens_total{${SPACE}}`, "type")}`,
  }),
  chart("Cache hit rate", "percentunit", "Cache reads over all prompt tokens.", {
    "{{model}}": `${rate(`runlease_tokens_total{${SPACE},type="cache_read"}`, "model")} / ${rate(`runlease_tokens_total{${SPACE},type!="output"}`, "model")}`,
  }).max(1),
  chart("Spend an hour by lane", USD, "Over all spaces. A batch is counted when it is collected.", {
    "both lanes": `3600 * ${rate("runlease_cost_usd_total")}`,
    batch: `3600 * ${rate("runlease_batch_cost_usd_total")}`,
  }),
  chart(
    "Saved an hour",
    USD,
    "By cache reads, batches and deduplication, beside what cache writes cost extra.",
    {
      "{{by}}": `3600 * ${rate("runlease_saved_usd_total", "by")}`,
      "extra for cache writes": `3600 * ${rate("runlease_cache_write_premium_usd_total")}`,
    },
  ),
  chart("Batches an hour", "short", "A lost one's turns are sent again, and may be billed twice.", {
    "{{event}}": `3600 * ${rate("runlease_batches_total", "event")}`,
  }),
  chart("Wasted spend an hour", USD, "Paid for calls whose reply was lost or discarded, over all spaces.", {
    "{{model}}": `3600 * ${rate("runlease_interrupted_cost_usd_total", "model")}`,
  }),
  chart("Unmetered calls a minute", "short", "Calls that may be on the bill and are not in these totals.", {
    "{{model}}": `60 * ${rate("runlease_unmetered_calls_total", "model")}`,
  }),
];

const agents = () => [
  chart(
    "Spend an hour by agent",
    USD,
    "The ten that spend most, over all spaces. A named sub-agent counts by itself.",
    {
      "{{agent}}": `topk(10, 3600 * ${rate("runlease_agent_cost_usd_total", "agent")})`,
    },
  ),
  chart("Finished a minute by agent", "short", "By outcome.", {
    "{{agent}} {{outcome}}": `60 * ${rate("runlease_agent_runs_finished_total", "agent, outcome")}`,
  }),
  chart("Tokens a minute by agent", "short", "All four types together.", {
    "{{agent}}": `60 * ${rate("runlease_agent_tokens_total", "agent")}`,
  }),
];

const calls = () => [
  chart(
    "Turn latency",
    "s",
    "Model calls that gave a reply.",
    percentiles("runlease_turn_duration_seconds", "model"),
  ),
  chart(
    "Time to first token",
    "s",
    "From the request to the first content.",
    percentiles("runlease_time_to_first_token_seconds", "model"),
  ),
  chart("Provider errors a minute", "short", "By type.", {
    "{{type}}": `60 * ${rate("runlease_provider_errors_total", "type")}`,
  }),
  chart(
    "Calls held by quota",
    "short",
    "Seconds throttled each second: the slots that wait for the provider.",
    {
      "{{model}}": rate("runlease_throttled_seconds_total", "model"),
    },
  ),
  chart(
    "Calls held for a cold cache",
    "short",
    "The slots that wait for another call to write a shared prompt.",
    {
      calls: "sum(rate(runlease_cache_wait_seconds_total[$__rate_interval]))",
    },
  ),
  chart("Mends a minute", "short", "Odd replies that were mended, and refused prompts that were changed.", {
    "{{kind}}": `60 * ${rate("runlease_mends_total", "kind")}`,
  }),
  chart("Compactions a minute", "short", "A failed summary is paid for, and replaces nothing.", {
    "{{kind}}": `60 * ${rate("runlease_compactions_total", "kind")}`,
  }),
  chart("Fallbacks a minute", "short", "By the model that was passed over.", {
    "{{model}} {{reason}}": `60 * ${rate("runlease_fallbacks_total", "model, reason")}`,
  }),
  chart("Server tool calls a minute", "short", "A web search has a fee of its own.", {
    "{{tool}}": `60 * ${rate("runlease_server_tool_calls_total", "tool")}`,
  }),
  chart("Tool latency", "s", "The 95th percentile of the ten slowest tools.", {
    "{{tool}}": `topk(10, ${quantile(0.95, "runlease_tool_duration_seconds", "tool")})`,
  }),
  chart("Tool failures a minute", "short", "Errors, timeouts and interruptions.", {
    "{{tool}} {{outcome}}": `60 * ${rate('runlease_tool_duration_seconds_count{outcome!="ok"}', "tool, outcome")}`,
  }),
];

const fleet = () => [
  chart("Slots", "short", "Demand is what an autoscaler sees. Slots are summed over all pools.", {
    slots: "sum(runlease_slots)",
    "in use": "sum(runlease_slots_in_use)",
    "demand of {{pool}}": `sum by (pool) (runlease_demand_slots{${POOL}})`,
  }),
  chart("Workers", "short", "An unready worker has had its key refused, or has no credit.", {
    "{{pool}} {{status}}": `sum by (pool, status) (runlease_workers{${POOL}})`,
  }),
  chart("Lost leases a minute", "short", "A worker that dies cannot report its own.", {
    "runs reclaimed": `60 * ${rate("runlease_runs_reclaimed_total")}`,
    "noticed by the worker": `60 * ${rate("runlease_leases_lost_total")}`,
  }),
  chart(
    "Background errors a minute",
    "short",
    "Work that has no caller to report to. The log has the causes.",
    {
      "{{activity}}": `60 * ${rate("runlease_background_errors_total", "activity")}`,
    },
  ),
  chart("Redis memory", "percentunit", "Of maxmemory, or 0 without one. Submissions stop at 80%.", {
    "shard {{shard}}": "runlease_redis_memory_ratio",
  }).max(1),
  chart(
    "Archive lag",
    "s",
    "How long the oldest finished run has waited to be copied. 0 without an archive.",
    {
      lag: "runlease_archive_lag_seconds",
    },
  ),
  chart("Process memory", "bytes", "Resident.", {
    "{{instance}}": `process_resident_memory_bytes{${PROCESSES}}`,
  }),
  chart("Event-loop lag", "s", "The worst since the last scrape. A blocked worker cannot renew its leases.", {
    "{{instance}}": `nodejs_eventloop_lag_max_seconds{${PROCESSES}}`,
  }),
];

const api = () => [
  chart("Requests", "reqps", "By status, without streams and long polls.", {
    "{{status}}": rate("runlease_http_request_duration_seconds_count", "status"),
  }),
  chart("Request latency", "s", "The 95th percentile of each route.", {
    "{{method}} {{route}}": quantile(0.95, "runlease_http_request_duration_seconds", "method, route"),
  }),
  chart("Open streams", "short", "Streams and long polls.", {
    "{{route}}": "sum by (route) (runlease_http_open_streams)",
  }),
];

const ROWS = {
  Now: now,
  Runs: runs,
  Money: money,
  Agents: agents,
  "Models and tools": calls,
  Fleet: fleet,
  API: api,
};

const labelVariable = (label: string, metric: string) =>
  new dashboard.QueryVariableBuilder(label)
    .datasource(DATASOURCE)
    .query(`label_values(${metric}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .multi(true)
    .includeAll(true)
    .allValue(".*")
    .current({ text: "All", value: "$__all" });

export function buildDashboard() {
  const builder = new dashboard.DashboardBuilder("runlease")
    .uid("runlease")
    .description("What is running, what it costs, and why runs wait.")
    .tags(["runlease"])
    .refresh("30s")
    .time({ from: "now-3h", to: "now" })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .withVariable(new dashboard.DatasourceVariableBuilder("datasource").type("prometheus"))
    .withVariable(labelVariable("pool", "runlease_demand_slots"))
    .withVariable(labelVariable("space", "runlease_tokens_total"));
  let id = 0;
  for (const [title, panels] of Object.entries(ROWS)) {
    builder.withRow(new dashboard.RowBuilder(title).id(++id));
    for (const panel of panels()) builder.withPanel(panel.id(++id));
  }
  return builder.build();
}
