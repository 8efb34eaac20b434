import { randomUUID } from "node:crypto";
import type {
  AgentTaskDefinition,
  InSpace,
  RunRecord,
  Task,
  TaskDefinition,
  TaskPage,
  TaskQuery,
  TasksClient,
  TriggerOptions,
} from "@runlease/contract";
import {
  inSpaceSchema,
  MAX_REQUEST_BYTES,
  nameSchema,
  ownedName,
  parseInput,
  RunleaseError,
  taskNameSchema,
  taskQuerySchema,
  triggerSchema,
  withinSize,
} from "@runlease/contract";
import { newRun } from "../../engine/runs/new-run.js";
import type { Submitted } from "../../engine/runs/submit-runs.js";
import { submitterTrace } from "../../engine/runs/traceparent.js";
import { parseRequest } from "../../request/parse-request.js";
import type { Deployment } from "../callbacks/deployment.js";
import { checkConfidentiality } from "../submissions/submitting.js";
import { agentFor, checkInputs } from "../submissions/to-agents.js";
import { parseDefinition, requestOf } from "./definition.js";
import { checkParameters, placeholdersIn } from "./parameters.js";
import { deleteTask, findTask, listTasks, putTask, taskNotFound, triggerTask } from "./stored-tasks.js";
import { taskRun } from "./task-run.js";

export const hookNotFound = (space: string, slug: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no webhook "${slug}".`);

/** `reach` are the agents that the caller is limited to, if it is. */
export const isWithinReach = ({ agent = "" }: { agent?: string }, reach: string[] | undefined) =>
  reach?.includes(agent) ?? true;

/** Starts a task by its id, which is a manual trigger, or by its webhook's slug. */
export async function startTask(
  store: Deployment,
  name: { space: string; id: string } | { space: string; slug: string },
  input: unknown = {},
  { trace = submitterTrace(), reach }: { trace?: string; reach?: string[] } = {},
): Promise<Submitted> {
  const { parameters: given, dedupeKey: key = randomUUID() } = parseInput(
    triggerSchema,
    withinSize(input, 2 * MAX_REQUEST_BYTES, "parameters: it"),
  );
  const source = "id" in name ? "manual" : "external_webhook";
  for (;;) {
    const stored = await findTask(store, name);
    if (!stored || !isWithinReach(stored.task.request, reach))
      throw "id" in name ? taskNotFound(name.space, name.id) : hookNotFound(name.space, name.slug);
    const { task } = stored;
    if (!task.enabled) {
      throw new RunleaseError("CONFLICT", `The task "${task.id}" is disabled. Save it with "enabled": true.`);
    }
    const checked = checkParameters(task.webhook?.parameters ?? [], given ?? {});
    const parameters = task.webhook && checked;
    const started = await triggerTask(
      store,
      stored,
      await taskRun(store, task, { source, key, parameters, trace, reach }),
    );
    if (typeof started !== "object") continue;
    if (isWithinReach(started.run, reach)) return started;
    throw new RunleaseError(
      "CONFLICT",
      "An earlier run of the task answers this trigger, and it is not of this key's agents.",
    );
  }
}

export class RedisTasksClient implements TasksClient {
  readonly #store: Deployment;

  constructor(store: Deployment) {
    this.#store = store;
  }

  async put(id: string, definition: TaskDefinition | AgentTaskDefinition, options?: InSpace): Promise<Task> {
    const name = parseInput(taskNameSchema, { id, space: options?.space });
    const valid = parseDefinition(definition, name.space);
    const run = newRun(parseRequest(requestOf({ ...valid, ...name })));
    // A task that could no longer start must still be possible to disable.
    if (valid.enabled) {
      const { callbackUrl } = valid.request;
      if (callbackUrl !== undefined) this.#store.callbackHosts.check(callbackUrl, "request.callbackUrl");
      await checkConfidentiality(this.#store, run);
      const { agent: agentName, inputs } = valid.request;
      const agent = agentName && (await agentFor(this.#store, run.body, "request."));
      // What a parameter will be is known only when the task is triggered.
      if (agent && placeholdersIn(inputs).length === 0)
        await checkInputs(this.#store, agent, inputs, "request.");
    }
    return putTask(this.#store, name, valid);
  }

  async get(id: string, options?: InSpace): Promise<Task> {
    const name = ownedName(id, options);
    const stored = await findTask(this.#store, name);
    if (!stored) throw taskNotFound(name.space, id);
    return stored.task;
  }

  async list(query: TaskQuery = {}): Promise<TaskPage> {
    const { space, limit, cursor } = parseInput(taskQuerySchema, query);
    const page = await listTasks(this.#store, { space, limit, after: cursor });
    const tasks = page.tasks.map(({ task }) => task);
    return { tasks, ...(page.hasMore && { nextCursor: tasks.at(-1)?.id }) };
  }

  async delete(id: string, options?: InSpace): Promise<void> {
    await deleteTask(this.#store, ownedName(id, options));
  }

  async run(id: string, { space, ...trigger }: TriggerOptions = {}): Promise<RunRecord> {
    return (await startTask(this.#store, ownedName(id, { space }), trigger)).run;
  }

  async hook(slug: string, { space, ...trigger }: TriggerOptions = {}): Promise<RunRecord> {
    const name = parseInput(inSpaceSchema.extend({ slug: nameSchema }), { slug, space });
    return (await startTask(this.#store, name, trigger)).run;
  }
}
