import type { RunPage } from "@runlease/core/client/queries.js";
import type { RunRecord } from "@runlease/core/run/record.js";
import { withQuery } from "../data/api.js";
import { link } from "../data/location.js";
import { useResource } from "../data/polling.js";
import { Loaded, RunStatus } from "../parts/basics.js";
import { runCostText, TaskLink } from "../parts/run-table.js";

export const hasChildren = (run: RunRecord) => run.usageCoverage === "including-descendants";

export function ChildTree({ parent: { runRef: parentRef, outcome } }: { parent: RunRecord }) {
  return (
    <Loaded from={useResource<RunPage>(withQuery("v1/runs", { parentRef }), !outcome)}>
      {({ runs, nextCursor }) => (
        <ul class="tree">
          {runs.toReversed().map((run) => (
            <li key={run.runRef}>
              <div class="line">
                <TaskLink run={run} />
                <span class="grow" />
                <RunStatus run={run} />
                <span class="cost wide-only">{runCostText(run)}</span>
              </div>
              {hasChildren(run) && <ChildTree parent={run} />}
            </li>
          ))}
          {nextCursor && (
            <li>
              <a href={link("/runs", { parentRef })}>All of its children</a>
            </li>
          )}
        </ul>
      )}
    </Loaded>
  );
}
