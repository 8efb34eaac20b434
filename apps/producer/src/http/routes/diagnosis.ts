import { needs } from "../../auth/guard.js";
import { wholeFleet } from "../../auth/space-rules.js";
import { diagnose } from "../../diagnosis/diagnose.js";
import type { Routes } from "../context.js";
import { named } from "../shapes.js";

export const diagnosisRoutes: Routes = (api, { store }) => {
  api.get("/v1/diagnosis", {
    config: needs("read", wholeFleet),
    schema: {
      operationId: "getDiagnosis",
      summary: "Check Redis, the workers and waiting runs, as runlease doctor does",
      tags: ["fleet"],
      response: { 200: named("Diagnosis", "Also when Redis is down.") },
    },
    handler: async () => ({ findings: await diagnose(store) }),
  });
};
