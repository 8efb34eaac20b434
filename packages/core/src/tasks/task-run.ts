import { checkConfidentiality } from "../client/submitting.js";
import type { JsonObject } from "../run/json.js";
import type { TriggerSource } from "../run/record.js";
import { parseRequest } from "../run/request.js";
import { sha256 } from "../run/request-hash.js";
import { newRun } from "../store/new-run.js";
import type { Store } from "../store/store.js";
import { requestOf, type Task } from "./definition.js";

export interface Trigger {
  source: TriggerSource;
  /** Equal when the same trigger comes twice. */
  key: string;
  parameters?: JsonObject;
  trace?: string;
}

/**
 * The run that a trigger asks for, with a key that finds it again whatever has become of the task meanwhile.
 * Its callback's host is not checked: it was when the task was saved, and will be at delivery.
 */
export async function taskRun(store: Store, task: Task, { source, key, parameters, trace }: Trigger) {
  const dedupeKey = `task:${task.id}:${source}:${key}`;
  const run = newRun(
    parseRequest({ ...requestOf(task, parameters ?? {}), dedupeKey }),
    { task: task.id, taskVersion: task.version, source, trace },
    { triggerParameters: parameters },
  );
  await checkConfidentiality(store, run);
  return { run, key: sha256(JSON.stringify([task.space, task.id, source, key])) };
}
