import { viewOf } from "@runlease/contract";
import { useMemo } from "preact/hooks";
import { useCaller } from "../data/caller.js";
import { useLiveRun } from "../data/live-run.js";
import { useNow } from "../data/polling.js";
import { Fold, Json, Notice, Page, Panel, Problem, RunStatus, Simulated } from "../parts/basics.js";
import { PendingCallCard } from "../parts/pending-call.js";
import { RunActions } from "./actions.js";
import { ChildTree, hasChildren } from "./children.js";
import { Sidebar } from "./sidebar.js";
import { Ending, Waiting } from "./standing.js";
import { stepsOf } from "./steps.js";
import { Transcript } from "./transcript.js";

export function RunPage({ runRef, query }: { runRef: string; query: URLSearchParams }) {
  const { run, entries, liveText, error, reload } = useLiveRun(runRef);
  const steps = useMemo(() => stepsOf(entries), [entries]);
  const { can } = useCaller();
  const nowMs = useNow();
  if (!run) {
    return (
      <Page title="Agent run">{error ? <Problem error={error} /> : <p class="loading">Loading…</p>}</Page>
    );
  }

  const view = viewOf(run, nowMs);
  return (
    <Page
      title={view.$NAME}
      heading={
        <span class="one-line" dir="auto">
          {run.task.slice(0, 300)}
        </span>
      }
      tools={can("submit") && <RunActions run={run} reload={reload} />}
    >
      <div class="run-line">
        <span role="status" aria-label={view.$NAME}>
          <RunStatus run={run} />
        </span>
        <Simulated of={run} />
        <code>{run.runRef}</code>
        <span>{view.age}</span>
        <span>{view.usageLine}</span>
      </div>
      <Problem error={error} />
      <div class="run">
        <div class="stack">
          {query.has("reused") && (
            <Notice tone="plain">
              No new run started, since this earlier one already answers the request.
            </Notice>
          )}
          {view.terminal ? <Ending run={run} /> : <Waiting run={run} />}
          {run.waitingFor?.calls?.map((call) => (
            <PendingCallCard
              key={`${call.callId} ${call.requestedAt}`}
              runRef={runRef}
              call={call}
              onDecided={reload}
            />
          ))}
          {hasChildren(run) && (
            <Panel title="Children">
              <ChildTree parent={run} />
            </Panel>
          )}
          <Panel
            title="Transcript"
            aside={run.simulated && "Simulated: no model wrote this, and nothing was billed"}
          >
            <Transcript run={run} steps={steps} liveText={liveText} />
          </Panel>
          <Fold summary="The record as JSON" class="aside">
            <Json value={run} />
          </Fold>
        </div>
        <Sidebar run={run} steps={steps} />
      </div>
    </Page>
  );
}
