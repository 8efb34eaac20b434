import type { JsonObject, Task, TriggerSource } from "@runlease/contract";
import { newRun } from "../../engine/runs/new-run.js";
import { parseRequest } from "../../request/parse-request.js";
import { sha256 } from "../../request/request-hash.js";
import type { Deployment } from "../callbacks/deployment.js";
import { checkConfidentiality } from "../submissions/submitting.js";
import { checkSessionReach, pinToAgent } from "../submissions/to-agents.js";
import { requestOf } from "./definition.js";

export interface Trigger {
  source: TriggerSource;
  /** Equal when the same trigger comes twice. */
  key: string;
  parameters?: JsonObject;
  trace?: string;
  /** The agents that the caller is limited to, if it is. */
  reach?: string[];
}

/**
 * The run that a trigger asks for, with a key that finds it again whatever has become of the task meanwhile.
 * Its callback's host is not checked: it was when the task was saved, and will be at delivery.
 */
export async function taskRun(
  store: Deployment,
  task: Task,
  { source, key, parameters, trace, reach }: Trigger,
) {
  const dedupeKey = `task:${task.id}:${source}:${key}`;
  const run = await pinToAgent(
    store,
    newRun(
      parseRequest({ ...requestOf(task, parameters ?? {}), dedupeKey }),
      { task: task.id, taskVersion: task.version, source, trace },
      { triggerParameters: parameters, reach },
    ),
  );
  await checkSessionReach(store, run.body);
  await checkConfidentiality(store, run);
  return { run, key: sha256(JSON.stringify([task.space, task.id, source, key])) };
}
