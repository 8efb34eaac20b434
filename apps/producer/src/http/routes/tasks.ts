import type { Task, TaskDefinition } from "@runlease/contract";
import { inSpaceSchema, RunleaseError, taskQuerySchema } from "@runlease/contract";
import { submitterTrace } from "@runlease/core/engine";
import type { Deployment } from "@runlease/core/features";
import { hookNotFound, isWithinReach, startTask, taskNotFound } from "@runlease/core/features";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { byHandler } from "../../auth/agent-rules.js";
import { needs } from "../../auth/guard.js";
import type { SpaceRule } from "../../auth/space-rules.js";
import { inQuery } from "../../auth/space-rules.js";
import { runLocation } from "../addresses.js";
import type { Routes } from "../context.js";
import { idParams } from "../input.js";
import { named, noContent } from "../shapes.js";

const tags = ["tasks"];
const common = { tags, params: idParams, querystring: inSpaceSchema };
const slugParams = z.object({ slug: idParams.shape.id });

const ofTask = inQuery(taskNotFound);
const ofSpace = inQuery((space) => new RunleaseError("NOT_FOUND", `This key knows no space "${space}".`));
const ofHook: SpaceRule = (request, store) =>
  inQuery((space) => hookNotFound(space, slugParams.parse(request.params).slug))(request, store);

const triggered = {
  body: named("Trigger").optional(),
  response: {
    200: named(
      "Run",
      "The run of an earlier trigger with this dedupeKey, or the live run that it would overlap.",
    ),
    201: named("Run", "The new run."),
    409: named("Error", "CONFLICT: the task is disabled."),
    429: named("Error", "LIMIT_REACHED: the space has as many queued runs as its maxQueued allows."),
  },
};

async function trigger(store: Deployment, name: Parameters<typeof startTask>[1], reply: FastifyReply) {
  const { body, caller, headers } = reply.request;
  const { run, deduplicated } = await startTask(store, name, body, {
    trace: submitterTrace(headers.traceparent),
    reach: caller.agents,
  });
  reply.code(deduplicated ? 200 : 201).header("location", runLocation(reply.request, run.runRef));
  return run;
}

export const taskRoutes: Routes = (api, { store, client: { tasks } }) => {
  api.get("/v1/tasks", {
    config: needs("read", ofSpace, byHandler),
    schema: {
      operationId: "listTasks",
      summary: "List a space's tasks, by id",
      tags,
      querystring: taskQuerySchema,
      response: {
        200: named("TaskPage", "A page."),
      },
    },
    async handler({ query, caller }) {
      if (!caller.agents) return tasks.list(query);
      // A cursor is a task's id, so a page ends only at one that the caller may know of.
      const own: Task[] = [];
      let { cursor } = query;
      do {
        const page = await tasks.list({ ...query, cursor, limit: 1000 });
        own.push(...page.tasks.filter(({ request }) => isWithinReach(request, caller.agents)));
        cursor = page.nextCursor;
      } while (cursor && own.length <= query.limit);
      return {
        tasks: own.slice(0, query.limit),
        ...(own.length > query.limit && { nextCursor: own[query.limit - 1]?.id }),
      };
    },
  });

  api.put("/v1/tasks/:id", {
    config: needs("admin", ofTask),
    schema: {
      operationId: "putTask",
      summary: "Create or replace a task",
      ...common,
      body: named("TaskDefinition") as z.ZodType<TaskDefinition>,
      response: {
        200: named("Task", "The task. Its version has risen if the definition differs."),
        409: named("Error", "CONFLICT: another task has this webhook slug."),
      },
    },
    handler: ({ params, query, body }) => tasks.put(params.id, body, query),
  });

  api.get("/v1/tasks/:id", {
    config: needs("read", ofTask, byHandler),
    schema: {
      operationId: "getTask",
      summary: "Read a task",
      ...common,
      response: { 200: named("Task", "The task.") },
    },
    async handler({ params, query, caller }) {
      const task = await tasks.get(params.id, query);
      if (!isWithinReach(task.request, caller.agents)) throw taskNotFound(query.space, params.id);
      return task;
    },
  });

  api.delete("/v1/tasks/:id", {
    config: needs("admin", ofTask),
    schema: {
      operationId: "deleteTask",
      summary: "Delete a task, and keep its runs",
      ...common,
      response: { 204: noContent("It is deleted.") },
    },
    async handler({ params, query }, reply) {
      await tasks.delete(params.id, query);
      reply.code(204);
    },
  });

  api.post("/v1/tasks/:id/runs", {
    config: needs("submit", ofTask, byHandler),
    schema: { operationId: "runTask", summary: "Start a task now", ...common, ...triggered },
    handler: ({ params, query }, reply) => trigger(store, { ...params, ...query }, reply),
  });

  api.post("/v1/hooks/:slug", {
    config: needs("hooks", ofHook, byHandler),
    schema: {
      operationId: "callHook",
      summary: "Start a task by its webhook",
      ...common,
      params: slugParams,
      ...triggered,
    },
    handler: ({ params, query }, reply) => trigger(store, { ...params, ...query }, reply),
  });
};
