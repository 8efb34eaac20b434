import { randomUUID } from "node:crypto";
import { RunleaseError } from "@runlease/contract";
import type { BackgroundOptions } from "../../engine/dispatch/side-queue.js";
import { SideQueue } from "../../engine/dispatch/side-queue.js";
import type { DueHandlers } from "../../engine/due/reconciler.js";
import { UnreadableError } from "../../redis/codec.js";
import { SEP } from "../../redis/keys.js";
import type { Deployment } from "../callbacks/deployment.js";
import { tickAfter } from "./schedule.js";
import type { Occasion, StoredTask, TaskName } from "./stored-tasks.js";
import { findTask, readTick, triggerTask } from "./stored-tasks.js";
import type { Trigger } from "./task-run.js";
import { taskRun } from "./task-run.js";

const AT_ONCE = 10;
const backoffMs = (failures: number) => Math.min(250 * 2 ** (failures - 1), 30_000);

const jobId = (tickId: string) => `t-${tickId}`;

/**
 * A task awaits one tick at a time, as a delayed BullMQ job. The job only wakes us: one script checks that the
 * tick is still awaited, stores the run and names the next tick, so any number of processes start one run.
 */
export function startSchedules(store: Deployment, options: BackgroundOptions): DueHandlers {
  const { log } = options;
  const queue = new SideQueue<TaskName>(store, "ticks", options);

  /** Adds the tick's job if it is awaited, and else removes it. */
  async function placeJob(name: TaskName, tickId: string) {
    const [shard, tick] = await Promise.all([store.shardOfSpace(name.space), readTick(store, name)]);
    if (tick?.id === tickId) await queue.add(shard, jobId(tickId), name, Math.max(0, tick.atMs - Date.now()));
    else await queue.remove(shard, jobId(tickId));
  }

  /** Returns false if the task changed meanwhile. A request that asking again cannot mend is passed over. */
  async function start(stored: StoredTask, trigger: Trigger, occasion: Occasion): Promise<boolean> {
    const { space, id: taskId } = stored.task;
    const outcome = await taskRun(store, stored.task, trigger).catch((error) => {
      if (!(error instanceof RunleaseError) || error.code === "UNAVAILABLE") throw error;
      log.warn({ space, taskId, code: error.code }, "task not started; see its problem");
      return { problem: error.message };
    });
    return (await triggerTask(store, stored, outcome, occasion)) !== "stale";
  }

  async function fire(name: TaskName, firedJobId: string | undefined): Promise<boolean> {
    const stored = await findTask(store, name);
    const { tick, task } = stored ?? {};
    if (!stored || !task?.schedule || !tick || jobId(tick.id) !== firedJobId) return true;
    const next = {
      id: tick.id,
      nextId: randomUUID(),
      nextAt: tickAfter(task.schedule, tick.atMs, Date.now()),
    };
    const trigger = { source: "schedule", key: new Date(tick.atMs).toISOString() } as const;
    if (!(await start(stored, trigger, { tick: next }))) return fire(name, firedJobId);
    // The reconciler would do this too, but later than a short interval needs it.
    await placeJob(name, next.nextId);
    return true;
  }

  async function follow(subject: string): Promise<void> {
    const [runRef = "", space = "", before, id = ""] = subject.split(SEP);
    const stored = await findTask(store, { space, id });
    if (!stored?.task.enabled || stored.task.schedule?.afterTask !== before) return;
    const isDone = await start(stored, { source: "after_task", key: runRef }, { item: `after:${subject}` });
    if (!isDone) await follow(subject);
  }

  queue.consume({
    concurrency: AT_ONCE,
    backoffMs,
    process: ({ id, data }) =>
      fire(data, id).catch((error) => {
        if (!(error instanceof UnreadableError)) throw error;
        log.warn({ space: data.space, taskId: data.id }, error.message);
        return false;
      }),
  });

  return {
    after: follow,
    tick(subject) {
      const [tickId = "", space = "", id = ""] = subject.split(SEP);
      return placeJob({ space, id }, tickId);
    },
  };
}
