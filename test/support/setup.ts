import { context, propagation, trace } from "@opentelemetry/api";
import { afterAll, aroundEach, vi } from "vitest";
import { cleanUp, withCleanup } from "./cleanup.js";

// No test may reach the developer's own provider account or Redis.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|RUNLEASE_(?!CONFORMANCE_DIR$)|REDIS_URL$)/.test(name)) delete process.env[name];
}

aroundEach((runTest) => withCleanup(runTest));

// The next file may run in this process.
afterAll(async () => {
  vi.useRealTimers();
  await cleanUp();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  for (const api of [trace, context, propagation]) api.disable();
});
