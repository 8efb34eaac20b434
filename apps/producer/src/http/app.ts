import { MAX_SMALL_BODY_BYTES } from "@runlease/contract";
import type { Deployment } from "@runlease/core/features";
import { RedisClient } from "@runlease/core/features";
import type { Logger } from "@runlease/core/logging";
import { fastify } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { Callers } from "../auth/callers.js";
import { allowOrigins } from "../auth/cors.js";
import { guardRoutes } from "../auth/guard.js";
import { createMetrics } from "../metrics.js";
import type { Api, Routes } from "./context.js";
import { answerBrokenHttp, errorHandler, unknownRoute } from "./errors.js";
import { acceptInput } from "./input.js";
import { describeRoutes } from "./openapi.js";
import { agentRoutes } from "./routes/agents.js";
import { approvalRoutes } from "./routes/approvals.js";
import { chatRoutes } from "./routes/chat.js";
import { completionRoutes } from "./routes/completions.js";
import { diagnosisRoutes } from "./routes/diagnosis.js";
import { fleetRoutes } from "./routes/fleet.js";
import { groupRoutes } from "./routes/groups.js";
import { inspectorRoutes } from "./routes/inspector.js";
import { keyRoutes } from "./routes/keys.js";
import { runRoutes } from "./routes/runs.js";
import { serviceRoutes } from "./routes/service.js";
import { sessionRoutes } from "./routes/sessions.js";
import { spaceRoutes } from "./routes/spaces.js";
import { submissionRoutes } from "./routes/submissions.js";
import { taskRoutes } from "./routes/tasks.js";
import { transcriptRoutes } from "./routes/transcripts.js";
import { usageRoutes } from "./routes/usage.js";
import { userRoutes } from "./routes/users.js";
import { Traffic } from "./traffic.js";

const ROUTES: Routes[] = [
  submissionRoutes,
  runRoutes,
  transcriptRoutes,
  approvalRoutes,
  completionRoutes,
  agentRoutes,
  sessionRoutes,
  userRoutes,
  chatRoutes,
  taskRoutes,
  groupRoutes,
  spaceRoutes,
  keyRoutes,
  fleetRoutes,
  usageRoutes,
  diagnosisRoutes,
  serviceRoutes,
  inspectorRoutes,
];

export function createApp({
  store,
  adminKey,
  origins,
  log,
}: {
  store: Deployment;
  adminKey?: string;
  origins: string[];
  log: Logger;
}): Api {
  const callers = new Callers(store, adminKey);
  const metrics = createMetrics(store.troubles);
  const traffic = new Traffic(callers, metrics, log);
  const onError = errorHandler(log);

  // Fastify's own logger stays off, since it would record URLs and error messages.
  const app = fastify({
    bodyLimit: MAX_SMALL_BODY_BYTES,
    // For receiving a request. It does not limit the answer.
    requestTimeout: 300_000,
    // TCP probes find the reader of a quiet stream who has vanished.
    http: { keepAlive: true, keepAliveInitialDelay: 30_000 },
    // Only the URLs in a run's view follow the forwarded headers.
    trustProxy: true,
    exposeHeadRoutes: false,
    // Past the longest URL that Node accepts, so that the schemas judge an id's length.
    routerOptions: { maxParamLength: 16_384 },
    forceCloseConnections: true,
    return503OnClosing: false,
    frameworkErrors: onError,
    clientErrorHandler: answerBrokenHttp,
  }).withTypeProvider<ZodTypeProvider>();

  allowOrigins(app, origins);
  traffic.watch(app);
  guardRoutes(app, callers, store);
  acceptInput(app);
  describeRoutes(app);
  // Response schemas only describe. Encoding by them would drop and reorder fields, and change digests.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  app.setErrorHandler(onError);
  app.setNotFoundHandler(unknownRoute);

  const context = { store, client: new RedisClient(store), callers, traffic, metrics };
  app.after(() => {
    for (const addRoutes of ROUTES) addRoutes(app, context);
  });
  return app;
}
