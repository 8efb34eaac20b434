import type { Overview, RunPage } from "@runlease/contract";
import { withFilters } from "../data/api.js";
import { useCaller } from "../data/caller.js";
import { link } from "../data/location.js";
import { useResource } from "../data/polling.js";
import { Empty, Loaded, Notice, Page, Panel } from "../parts/basics.js";
import { RunTable } from "../parts/run-table.js";
import { costText, countText, durationText, plural } from "../text/format.js";
import { explainGate, explainPool } from "../text/waiting.js";
import type { Range } from "./overview-charts.js";
import { Charts, RANGES } from "./overview-charts.js";
import { Backlog, Spaces, Workers } from "./overview-tables.js";

const total = <Item,>(items: Item[], count: (item: Item) => number) =>
  items.reduce((sum, item) => sum + count(item), 0);

const decisionsIn = (waiting: Overview["waiting"]) =>
  (waiting.approval ?? 0) + (waiting["tool-outcome"] ?? 0) + (waiting.answer ?? 0);

function Attention({ fleet: { now, pools, workers, gates, waiting } }: { fleet: Overview }) {
  const decisions = decisionsIn(waiting);
  const wanted = pools.filter(({ running, runnable }) => running + runnable > 0).map(({ pool }) => pool);
  return (
    <>
      {[...new Set([...wanted, ...workers.map(({ pool }) => pool)])].map((pool) => {
        const trouble = explainPool(pool, workers);
        return (
          trouble && (
            <Notice key={pool} tone="bad" title={trouble.why}>
              {trouble.whatToDo}
            </Notice>
          )
        );
      })}
      {gates.map((gate) => {
        const holdUp = explainGate(gate, Date.parse(now));
        return (
          holdUp && (
            <Notice key={gate.model} tone="plain" title={holdUp.why}>
              {holdUp.whatToDo}
            </Notice>
          )
        );
      })}
      {decisions > 0 && (
        <Notice tone="warn">
          {plural(decisions, "run")} cannot go on until someone decides.{" "}
          <a href="#/approvals">Review approvals</a>
        </Notice>
      )}
    </>
  );
}

function Figures({ fleet, range, hasSimulated }: { fleet: Overview; range: Range; hasSimulated: boolean }) {
  const { pools, workers, history } = fleet;
  const slots = total(workers, ({ status, concurrency }) => (status === "ready" ? concurrency : 0));
  const runnable = total(pools, (pool) => pool.runnable);
  const oldestMs = Math.max(0, ...pools.map((pool) => pool.oldestRunnableMs));
  const decisions = decisionsIn(fleet.waiting);
  const finished = total(history, (minute) => total(Object.values(minute.finished), Number));
  const failed = total(history, (minute) => minute.finished.failed);
  const figures = [
    ["Running", countText(total(pools, (pool) => pool.running)), `of ${plural(slots, "slot")}`],
    ["In line", countText(runnable), runnable ? `the oldest for ${durationText(oldestMs)}` : "no backlog"],
    [
      "Waiting",
      countText(total(Object.values(fleet.waiting), Number)),
      `${decisions ? countText(decisions) : "none"} for a decision`,
    ],
    [`Finished in ${range.label}`, countText(finished), `${countText(failed)} failed`],
    [
      `Spend in ${range.label}`,
      costText(total(history, (minute) => minute.estimatedCostUsd)),
      hasSimulated ? "includes simulated runs" : "estimated",
    ],
  ];
  return (
    <dl class="figures">
      {figures.map(([name, value, note]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd class="figure">{value}</dd>
          <dd class="muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

export function OverviewPage({ query }: { query: URLSearchParams }) {
  const { seesFleet, spaces, agents, can } = useCaller();
  const range = RANGES.find(({ id }) => id === query.get("range")) ?? RANGES[0];
  const overview = useResource<Overview>(seesFleet && withFilters("v1/overview", { minutes: range.minutes }));
  const latest = useResource<RunPage>("v1/runs?limit=8");
  const runs = latest.data?.runs;

  const ranges = (
    <nav class="segments" aria-label="Time range">
      {RANGES.map(({ id, label }) => (
        <a key={id} href={link("/", { range: id })} aria-current={id === range.id}>
          {label}
        </a>
      ))}
    </nav>
  );
  return (
    <Page title="Overview" tools={seesFleet && ranges}>
      {seesFleet ? (
        <Loaded from={overview}>
          {(fleet) => (
            <>
              <Attention fleet={fleet} />
              <Figures fleet={fleet} range={range} hasSimulated={!!runs?.some((run) => run.simulated)} />
              <Charts fleet={fleet} range={range} />
              <div class="pair">
                <Backlog fleet={fleet} />
                <Workers fleet={fleet} />
              </div>
            </>
          )}
        </Loaded>
      ) : (
        <Loaded from={latest}>{() => !agents && <Spaces names={spaces} />}</Loaded>
      )}
      {runs && (
        <Panel title="Latest runs" aside={<a href="#/runs">All runs</a>}>
          {runs.length > 0 ? (
            <RunTable runs={runs} />
          ) : (
            <Empty title="No runs yet">{can("submit") && <a href="#/new">Submit the first one</a>}</Empty>
          )}
        </Panel>
      )}
    </Page>
  );
}
