import { startWorker } from "./embedded.js";
import { serve, settings } from "./serve.js";
import { TOOL } from "./workload.js";

const worker = await startWorker({ tools: [{ ...TOOL, needsApproval: settings.needsApproval }] });
await serve({ metrics: async () => (await fetch(`${worker.url}/metrics`)).text() });
