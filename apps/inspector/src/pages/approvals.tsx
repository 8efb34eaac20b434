import type { Approval } from "@runlease/contract";
import { withFilters } from "../data/api.js";
import { useCaller } from "../data/caller.js";
import { useResource } from "../data/polling.js";
import { Empty, Loaded, Page, Simulated } from "../parts/basics.js";
import { Pager } from "../parts/pager.js";
import { PendingCallCard } from "../parts/pending-call.js";
import { TaskLink } from "../parts/run-table.js";

export function ApprovalsPage({ query }: { query: URLSearchParams }) {
  const { can } = useCaller();
  const { space, cursor } = Object.fromEntries(query);
  const page = useResource<{ approvals: Approval[]; nextCursor?: string }>(
    withFilters("v1/approvals", { space, cursor }),
  );
  return (
    <Page title="Approvals">
      <Loaded from={page}>
        {({ approvals, nextCursor }) => (
          <div class="stack">
            {approvals.length === 0 && (
              <div class="panel">
                <Empty title={nextCursor ? "Nothing on this page" : "Nothing to decide"}>
                  A tool call comes here when it needs approval, or when it was interrupted and its outcome is
                  unknown.
                </Empty>
              </div>
            )}
            {approvals.map((call) => (
              <PendingCallCard
                key={`${call.runRef} ${call.callId} ${call.requestedAt}`}
                runRef={call.runRef}
                call={call}
                onDecided={page.reload}
              >
                <div class="line">
                  <span class="tag quiet">{call.space}</span>
                  {can("read") ? (
                    <TaskLink run={call} />
                  ) : (
                    <span class="prose">{call.task.slice(0, 1000)}</span>
                  )}
                  <Simulated of={call} />
                </div>
              </PendingCallCard>
            ))}
            <Pager to="/approvals" query={query} next={nextCursor} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
