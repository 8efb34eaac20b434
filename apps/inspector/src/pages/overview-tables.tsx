import { route } from "@runlease/client";
import type { Overview, Space, WaitingKind } from "@runlease/contract";
import { link } from "../data/location.js";
import { useResource } from "../data/polling.js";
import { Empty, Facts, Fold, Panel, Status, WaitStatus } from "../parts/basics.js";
import { costText, countText, durationText, plural, timeText } from "../text/format.js";

export function Backlog({ fleet }: { fleet: Overview }) {
  const lines = fleet.pools.filter(({ runnable }) => runnable > 0);
  const waits = Object.entries(fleet.waiting).sort(([, a], [, b]) => b - a) as [WaitingKind, number][];
  return (
    <Panel title="Backlog" aside={<a href={link("/runs", { state: "queued" })}>Queued runs</a>}>
      {lines.length + waits.length === 0 && <Empty title="Nothing is waiting" />}
      <ul class="list">
        {lines.map(({ pool, runnable, oldestRunnableMs }) => (
          <li key={`pool ${pool}`} class="line">
            <Status tone="plain">In line for a slot</Status>
            <span class="muted one-line grow">
              pool {pool}, the oldest for {durationText(oldestRunnableMs)}
            </span>
            <b>{countText(runnable)}</b>
          </li>
        ))}
        {waits.map(([kind, count]) => (
          <li key={kind} class="line">
            <WaitStatus kind={kind} />
            <span class="grow" />
            <b>{countText(count)}</b>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

const WORKER_LOOKS = {
  ready: ["Ready", "good"],
  unready: ["Unready", "bad"],
  draining: ["Draining", "warn"],
} as const;

export const Workers = ({ fleet: { workers } }: { fleet: Overview }) => (
  <Panel title="Workers" aside={workers.length > 0 && `${countText(workers.length)} live`}>
    {workers.length === 0 && (
      <Empty title="No worker is running">
        Start one with <code>runlease worker</code>
      </Empty>
    )}
    <ul class="list">
      {workers.map(({ id, status, pool, running, concurrency, model, tools, reason, startedAt }) => (
        <li key={id}>
          <Fold
            summary={
              <>
                <span class="mono one-line grow">{id}</span>
                <Status tone={WORKER_LOOKS[status][1]}>{WORKER_LOOKS[status][0]}</Status>
                <progress class="wide-only" value={running} max={concurrency} aria-label="Slots in use" />
                <span class="slots">
                  {running} / {concurrency}
                </span>
              </>
            }
          >
            <Facts
              rows={{
                Trouble: reason,
                Pool: pool,
                Model: model,
                Tools: tools.join(", ") || "none",
                Started: timeText(startedAt),
              }}
            />
          </Fold>
        </li>
      ))}
    </ul>
  </Panel>
);

function SpaceRow({ name, isLive }: { name: string; isLive: boolean }) {
  const space = useResource<Space>(route`v1/spaces/${name}`, isLive).data;
  const outOf = (value: number, most: number | undefined, format = countText) =>
    format(value) + (most === undefined ? "" : ` of ${format(most)}`);
  return (
    <tr>
      <td>
        <div class="line">
          <a class="one-line" href={link("/runs", { space: name })}>
            {name}
          </a>
          {space?.paused && <Status tone="warn">Paused</Status>}
        </div>
      </td>
      <td class="number">{space && outOf(space.running, space.maxConcurrent)}</td>
      <td class="number">{space && outOf(space.queued, space.maxQueued)}</td>
      <td class="number">{space && outOf(space.spentTodayUsd, space.maxCostUsdPerDay, costText)}</td>
    </tr>
  );
}

/** Each row is a request of its own, so only this many are kept up to date. */
const MAX_LIVE_SPACES = 10;

export const Spaces = ({ names }: { names: string[] }) => (
  <Panel title="Spaces" aside={`This key covers ${plural(names.length, "space")}, not the fleet`}>
    <table class="even">
      <thead>
        <tr>
          <th>Space</th>
          <th class="number">Running</th>
          <th class="number">Queued</th>
          <th class="number">Spent today (UTC)</th>
        </tr>
      </thead>
      <tbody>
        {names.map((name, index) => (
          <SpaceRow key={name} name={name} isLive={index < MAX_LIVE_SPACES} />
        ))}
      </tbody>
    </table>
  </Panel>
);
