import {
  MAX_BODY_BYTES,
  MAX_BULK_RUNS,
  MAX_REQUEST_BYTES,
  parseInput,
  RunleaseError,
} from "@runlease/contract";
import { submitterTrace } from "@runlease/core/engine";
import { fork, retry, submit, submitBulk } from "@runlease/core/features";
import { z } from "zod";
import { byHandler, ofAgentsRun } from "../../auth/agent-rules.js";
import { needs } from "../../auth/guard.js";
import { inBody, ofRun, perItem } from "../../auth/space-rules.js";
import { runLocation } from "../addresses.js";
import { BULK_ROUTE, UnreadRequest } from "../body.js";
import type { Routes } from "../context.js";
import { runParams } from "../input.js";
import { named } from "../shapes.js";

const tags = ["runs"];

const bulkSchema = z.strictObject({
  runs: z
    .array(named("RunRequest"), "must be a list of requests")
    .max(MAX_BULK_RUNS, `must be at most ${MAX_BULK_RUNS} requests. Send the rest in another call.`),
});

const refusals = {
  403: named(
    "Error",
    "FORBIDDEN: the key lacks the scope, space or agent. REFUSED: data does not fit a ceiling.",
  ),
  429: named("Error", "LIMIT_REACHED: the space has as many queued runs as its maxQueued allows."),
};

/** Checks all but the items, each of which gets an answer of its own. */
function checkEnvelope(body: z.infer<typeof bulkSchema>) {
  const hasList = Array.isArray(body?.runs);
  parseInput(
    bulkSchema,
    hasList ? { ...body, runs: body.runs.slice(0, MAX_BULK_RUNS + 1).map(() => 0) } : body,
  );
}

export const submissionRoutes: Routes = (api, { store }) => {
  api.post("/v1/runs", {
    config: needs("submit", inBody, byHandler),
    bodyLimit: MAX_BODY_BYTES,
    schema: {
      operationId: "submitRun",
      summary: "Submit a run",
      tags,
      body: named("RunRequest"),
      response: {
        200: named("Run", "The retained run of an equal request."),
        201: named("Run", "The new run."),
        ...refusals,
      },
    },
    async handler({ body, caller, headers }, reply) {
      const origin = { trace: submitterTrace(headers.traceparent) };
      const { run, deduplicated } = await submit(store, body, { origin, reach: caller.agents });
      reply.code(deduplicated ? 200 : 201).header("location", runLocation(reply.request, run.runRef));
      return run;
    },
  });

  api.post(BULK_ROUTE, {
    config: needs("submit", perItem, byHandler),
    bodyLimit: MAX_BODY_BYTES,
    schema: {
      operationId: "submitRuns",
      summary: "Submit many runs, by default at low priority",
      tags,
      body: bulkSchema,
      response: {
        200: named("BulkResults", "An answer for each request, in order."),
      },
    },
    async handler({ body, caller, headers }) {
      checkEnvelope(body);
      const refused = body.runs.map((item) =>
        item instanceof RunleaseError ? item : inBody({ caller, body: item }),
      );
      const results = await submitBulk(
        store,
        body.runs.filter((_, index) => !refused[index]),
        {
          origin: { trace: submitterTrace(headers.traceparent) },
          reach: caller.agents,
          read: (item) => (item instanceof UnreadRequest ? item.read() : item),
        },
      );
      for (const [index, error] of refused.entries()) {
        if (error) results.splice(index, 0, { error: { code: error.code, message: error.message } });
      }
      return { results };
    },
  });

  api.post("/v1/runs/:ref/retry", {
    config: needs("submit", ofRun, ofAgentsRun),
    schema: {
      operationId: "retryRun",
      summary: "Go on from a finished run's journal, in a new run",
      tags,
      params: runParams,
      body: named("RetryOptions").optional(),
      response: {
        200: named("Run", "The successor that it already has."),
        201: named("Run", "Its new successor."),
        409: named(
          "Error",
          "CONFLICT: it is live, a child, only in the archive, or completed and fresh is not set.",
        ),
        ...refusals,
      },
    },
    async handler({ params, body, caller, headers }, reply) {
      const trace = submitterTrace(headers.traceparent);
      const { run, deduplicated } = await retry(store, params.ref, body, { trace, reach: caller.agents });
      reply.code(deduplicated ? 200 : 201).header("location", runLocation(reply.request, run.runRef));
      return run;
    },
  });

  api.post("/v1/runs/:ref/fork", {
    config: needs("submit", ofRun),
    bodyLimit: MAX_REQUEST_BYTES,
    schema: {
      operationId: "forkRun",
      summary: "Try a run again from one of its turns, without repeating its side effects",
      tags,
      params: runParams,
      body: named("ForkOptions"),
      response: {
        200: named("Run", "The retained fork of an equal request."),
        201: named("Run", "The fork."),
        ...refusals,
      },
    },
    async handler({ params, body, headers }, reply) {
      const { run, deduplicated } = await fork(store, params.ref, body, submitterTrace(headers.traceparent));
      reply.code(deduplicated ? 200 : 201).header("location", runLocation(reply.request, run.runRef));
      return run;
    },
  });
};
