import { randomUUID } from "node:crypto";
import { RunleaseError } from "@runlease/contract";
import type { DueHandlers } from "../../engine/due/reconciler.js";
import type { Logger } from "../../logging/loggable.js";
import { UnreadableError } from "../../redis/codec.js";
import { SEP } from "../../redis/keys.js";
import type { Deployment } from "../callbacks/deployment.js";
import { tickAfter } from "./schedule.js";
import type { Occasion, StoredTask, TaskName } from "./stored-tasks.js";
import { findTask, triggerTask } from "./stored-tasks.js";
import type { Trigger } from "./task-run.js";
import { taskRun } from "./task-run.js";

/** How soon a tick that could not start its run, as in a full space, is tried again. */
const AGAIN_MS = 1000;

/**
 * A task awaits one tick at a time, in the due set. That only wakes us: one script checks that the tick is still
 * awaited, stores the run and names the next tick, so any number of processes start one run.
 */
export function scheduleHandlers(store: Deployment, log: Logger): DueHandlers {
  /** Returns false if the task changed meanwhile. A request that asking again cannot mend is passed over. */
  async function start(stored: StoredTask, trigger: Trigger, occasion: Occasion): Promise<boolean> {
    const { space, id: taskId } = stored.task;
    const outcome = await taskRun(store, stored.task, trigger)
      .then((made) => (made.run.refusal ? Promise.reject(made.run.refusal) : made))
      .catch((error) => {
        if (!(error instanceof RunleaseError) || error.code === "UNAVAILABLE") throw error;
        log.warn({ space, taskId, code: error.code }, "task not started; see its problem");
        return { problem: error.message };
      });
    return (await triggerTask(store, stored, outcome, occasion)) !== "stale";
  }

  /** Resolves to the tick's time if that is still to come. */
  async function fire(name: TaskName, tickId: string, nowMs: number): Promise<number | undefined> {
    const stored = await findTask(store, name);
    const { tick, task } = stored ?? {};
    if (!stored || !task?.schedule || tick?.id !== tickId) return undefined;
    if (tick.atMs > nowMs) return tick.atMs;
    const next = { id: tick.id, nextId: randomUUID(), nextAt: tickAfter(task.schedule, tick.atMs, nowMs) };
    const trigger = { source: "schedule", key: new Date(tick.atMs).toISOString() } as const;
    return (await start(stored, trigger, { tick: next })) ? undefined : fire(name, tickId, nowMs);
  }

  async function follow(subject: string): Promise<void> {
    const [runRef = "", space = "", before, id = ""] = subject.split(SEP);
    const stored = await findTask(store, { space, id });
    if (!stored?.task.enabled || stored.task.schedule?.afterTask !== before) return;
    const isDone = await start(stored, { source: "after_task", key: runRef }, { item: `after:${subject}` });
    if (!isDone) await follow(subject);
  }

  return {
    after: follow,
    tick(subject, { nowMs }) {
      const [tickId = "", space = "", id = ""] = subject.split(SEP);
      return fire({ space, id }, tickId, nowMs).catch((error) => {
        if (error instanceof UnreadableError) log.warn({ space, taskId: id }, error.message);
        else store.troubles.report("due-item", error);
        return nowMs + AGAIN_MS;
      });
    },
  };
}
