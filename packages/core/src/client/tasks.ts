import { randomUUID } from "node:crypto";
import { z } from "zod";
import { RunleaseError } from "../run/errors.js";
import { jsonObject, nameSchema, parseInput } from "../run/input.js";
import type { RunRecord } from "../run/record.js";
import { parseRequest } from "../run/request.js";
import { submitterTrace } from "../service/traceparent.js";
import { newRun } from "../store/new-run.js";
import type { Store } from "../store/store.js";
import type { Submitted } from "../store/submit-runs.js";
import { deleteTask, findTask, listTasks, putTask, taskNotFound, triggerTask } from "../store/tasks.js";
import {
  parseDefinition,
  requestOf,
  type Task,
  type TaskDefinition,
  taskNameSchema,
} from "../tasks/definition.js";
import { checkParameters } from "../tasks/parameters.js";
import { taskRun } from "../tasks/task-run.js";
import { type InSpace, inSpaceSchema, ownedName, pageSchema } from "./queries.js";
import { checkConfidentiality } from "./submitting.js";

export const taskQuerySchema = inSpaceSchema.extend({
  limit: pageSchema.shape.limit,
  cursor: nameSchema.optional(),
});

export const triggerSchema = z.strictObject({
  parameters: jsonObject.optional().describe("Values for the parameters that the task's webhook declares."),
  dedupeKey: z.string().min(1).max(512).optional().describe("A repeat of this key gets the first run back."),
});

export type TaskQuery = z.input<typeof taskQuerySchema>;
export type TriggerOptions = InSpace & z.input<typeof triggerSchema>;

export interface TaskPage {
  tasks: Task[];
  nextCursor?: string;
}

export const hookNotFound = (space: string, slug: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no webhook "${slug}".`);

/** Starts a task by its id, which is a manual trigger, or by its webhook's slug. */
export async function startTask(
  store: Store,
  name: { space: string; id: string } | { space: string; slug: string },
  input: unknown = {},
  trace = submitterTrace(),
): Promise<Submitted> {
  const { parameters: given, dedupeKey: key = randomUUID() } = parseInput(triggerSchema, input);
  const source = "id" in name ? "manual" : "external_webhook";
  for (;;) {
    const stored = await findTask(store, name);
    if (!stored) throw "id" in name ? taskNotFound(name.space, name.id) : hookNotFound(name.space, name.slug);
    const { task } = stored;
    if (!task.enabled) {
      throw new RunleaseError("CONFLICT", `The task "${task.id}" is disabled. Save it with "enabled": true.`);
    }
    const checked = checkParameters(task.webhook?.parameters ?? [], given ?? {});
    const parameters = task.webhook && checked;
    const started = await triggerTask(
      store,
      stored,
      await taskRun(store, task, { source, key, parameters, trace }),
    );
    if (typeof started === "object") return started;
  }
}

/** Stored requests, and the triggers that start them. */
export class TasksClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Replaces the whole definition. The version rises only if it differs from the stored one. */
  async put(id: string, definition: TaskDefinition, options?: InSpace): Promise<Task> {
    const name = parseInput(taskNameSchema, { id, space: options?.space });
    const valid = parseDefinition(definition, name.space);
    const run = newRun(parseRequest(requestOf({ ...valid, ...name })));
    // A task that could no longer start must still be possible to disable.
    if (valid.enabled) {
      const { callbackUrl } = valid.request;
      if (callbackUrl !== undefined) this.#store.callbackHosts.check(callbackUrl, "request.callbackUrl");
      await checkConfidentiality(this.#store, run);
    }
    return putTask(this.#store, name, valid);
  }

  async get(id: string, options?: InSpace): Promise<Task> {
    const name = ownedName(id, options);
    const stored = await findTask(this.#store, name);
    if (!stored) throw taskNotFound(name.space, id);
    return stored.task;
  }

  /** One space's tasks, in the order of their ids. */
  async list(query: TaskQuery = {}): Promise<TaskPage> {
    const { space, limit, cursor } = parseInput(taskQuerySchema, query);
    const page = await listTasks(this.#store, { space, limit, after: cursor });
    const tasks = page.tasks.map(({ task }) => task);
    return { tasks, ...(page.hasMore && { nextCursor: tasks.at(-1)?.id }) };
  }

  /** Its runs are kept, and live ones go on. */
  async delete(id: string, options?: InSpace): Promise<void> {
    await deleteTask(this.#store, ownedName(id, options));
  }

  /** Starts a run now. With `overlap: "skip"`, a live run of the task is returned in its place. */
  async run(id: string, { space, ...trigger }: TriggerOptions = {}): Promise<RunRecord> {
    return (await startTask(this.#store, ownedName(id, { space }), trigger)).run;
  }

  /** The same, for the task whose webhook has this slug. */
  async hook(slug: string, { space, ...trigger }: TriggerOptions = {}): Promise<RunRecord> {
    const name = parseInput(inSpaceSchema.extend({ slug: nameSchema }), { slug, space });
    return (await startTask(this.#store, name, trigger)).run;
  }
}
