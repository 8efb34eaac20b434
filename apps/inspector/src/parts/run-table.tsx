import type { RunRecord } from "@runlease/contract";
import { runLink } from "../data/location.js";
import { costText, durationText } from "../text/format.js";
import { Age, RunStatus, Simulated } from "./basics.js";

export const TaskLink = ({ run }: { run: { runRef: string; task: string } }) => (
  <a class="one-line" href={runLink(run.runRef)} dir="auto">
    {run.task.slice(0, 300)}
  </a>
);

export const runCostText = ({ usage }: RunRecord) =>
  usage?.estimatedCostUsd === undefined ? "–" : costText(usage.estimatedCostUsd);

export const tookText = ({ startedAt, finishedAt }: RunRecord) =>
  startedAt && finishedAt && durationText(Date.parse(finishedAt) - Date.parse(startedAt));

export const RunTable = ({ runs }: { runs: RunRecord[] }) => (
  <table class="runs">
    <thead>
      <tr>
        <th>Task</th>
        <th class="state">State</th>
        <th class="name wide-only">Space</th>
        <th class="number wide-only">Turns</th>
        <th class="number wide-only">Took</th>
        <th class="number wide-only">Est. cost</th>
        <th class="number wide-only">Submitted</th>
      </tr>
    </thead>
    <tbody>
      {runs.map((run) => (
        <tr key={run.runRef}>
          <td>
            <div class="line">
              {run.parentRef && <span class="tag quiet">Child</span>}
              <TaskLink run={run} />
              <Simulated of={run} />
            </div>
          </td>
          <td>
            <RunStatus run={run} />
          </td>
          <td class="wide-only muted one-line">{run.space}</td>
          <td class="number wide-only">{run.modelTurns}</td>
          <td class="number wide-only">{tookText(run) ?? "–"}</td>
          <td class="number wide-only">{runCostText(run)}</td>
          <td class="number wide-only muted">
            <Age at={run.submittedAt} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);
