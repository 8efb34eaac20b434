import type { RunPage, RunRecord } from "@runlease/contract";
import { withFilters } from "../data/api.js";
import { link } from "../data/location.js";
import { useResource } from "../data/polling.js";
import { Fold, Loaded, RunStatus } from "../parts/basics.js";
import { runCostText, TaskLink } from "../parts/run-table.js";

export const hasChildren = (run: RunRecord) => run.usageCoverage === "including-descendants";

/** Each open branch is a request of its own, so those below the grandchildren start closed. */
function Branch({ run, depth }: { run: RunRecord; depth: number }) {
  const tree = <ChildTree parent={run} depth={depth + 1} />;
  return depth === 0 ? (
    tree
  ) : (
    <Fold summary="Its children" class="aside">
      {tree}
    </Fold>
  );
}

export function ChildTree({ parent, depth = 0 }: { parent: RunRecord; depth?: number }) {
  const { runRef: parentRef, outcome } = parent;
  return (
    <Loaded from={useResource<RunPage>(withFilters("v1/runs", { parentRef }), !outcome)}>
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
              {hasChildren(run) && <Branch run={run} depth={depth} />}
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
