import type { RunRecord } from "@runlease/contract";
import { usdText } from "@runlease/contract";
import { link, runLink } from "../data/location.js";
import { Facts, Panel } from "../parts/basics.js";
import { tookText } from "../parts/run-table.js";
import { clockText, countText, timeText } from "../text/format.js";
import { hasChildren } from "./children.js";
import type { TranscriptItem } from "./steps.js";
import { setbackText } from "./steps.js";

function Details({ run }: { run: RunRecord }) {
  const listed = (filter: string, value?: string) =>
    value && <a href={link("/runs", { space: run.space, [filter]: value })}>{value}</a>;
  const other = (runRef?: string) => runRef && <a href={runLink(runRef)}>{runRef}</a>;
  const limits = Object.entries(run.request.limits ?? {}).map(
    ([name, value]) => `${name} ${typeof value === "number" ? countText(value) : value}`,
  );
  return (
    <Panel title="Details">
      <Facts
        rows={{
          Agent: run.agent && `${run.agent}, version ${run.agentVersion}`,
          Space: listed("space", run.space),
          Piece: run.piece !== "default" && listed("piece", run.piece),
          Group: listed("group", run.group),
          Conversation: listed("sessionId", run.sessionId),
          Task: run.taskId && (
            <>
              {listed("taskId", run.taskId)}, version {run.taskVersion}
            </>
          ),
          Trigger: run.triggerSource !== "api" && run.triggerSource.replace("_", " "),
          User: run.userId,
          Parent: other(run.parentRef),
          "Retry of": other(run.retryOf),
          Model: run.model,
          "Answered by": run.models?.some((model) => model !== run.model) && run.models.join(", "),
          Pool: `${run.pool}, ${run.priority} priority`,
          Lane: run.request.lane === "batch" && (run.lane === "batch" ? "Batch" : "Moved from batch to live"),
          Worker: run.claim?.runner,
          Limits: limits.join(", "),
          Deadline: run.request.deadline && timeText(run.request.deadline),
          Submitted: timeText(run.submittedAt),
          Finished: run.finishedAt && timeText(run.finishedAt),
          Took: tookText(run),
          Encrypted: run.isEncrypted && "At rest",
          Code: run.errorCode,
        }}
      />
    </Panel>
  );
}

function Usage({ run }: { run: RunRecord }) {
  const { usage = {} } = run;
  const shown = (value: number | undefined, format = countText) => (value ? format(value) : undefined);
  return (
    <Panel title="Usage" aside={hasChildren(run) && "tokens and cost include children"}>
      <Facts
        rows={{
          Turns: run.modelTurns,
          "Tool calls": run.toolCalls,
          Compactions: shown(run.compactions),
          "Web searches": shown(usage.webSearches),
          "Input tokens": shown(usage.inputTokens),
          "From cache": shown(usage.cachedInputTokens),
          "Output tokens": shown(usage.outputTokens),
          "Est. cost": shown(usage.estimatedCostUsd, usdText),
          "No estimate": usage.estimateWithheldReason,
          "Unmetered calls": shown(usage.unmeteredCalls),
        }}
      />
    </Panel>
  );
}

function Attempts({ run, steps }: { run: RunRecord; steps: TranscriptItem[] }) {
  const own = steps.slice(steps.findLastIndex(({ type }) => type === "retry") + 1);
  const setbacks = own.filter((step) => step.type === "fault" || step.type === "lost");
  return (
    <Panel title="Attempts" aside={run.attempts > 0 && countText(run.attempts)}>
      <ul class="list setbacks">
        {setbacks.length === 0 && (
          <li class="muted">{run.attempts ? "Nothing interrupted it." : "None was made."}</li>
        )}
        {setbacks.map((step, index) => (
          <li key={index}>
            <time class="muted">{clockText(step.atMs)}</time> {setbackText(step).slice(0, 300)}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export const Sidebar = ({ run, steps }: { run: RunRecord; steps: TranscriptItem[] }) => (
  <aside class="stack">
    <Details run={run} />
    <Usage run={run} />
    <Attempts run={run} steps={steps} />
  </aside>
);
