import { startWorker } from "./embedded.js";
import { serve, settings } from "./serve.js";
import { TOOL } from "./workload.js";

const { needsApproval, resultBytes, config } = settings;
const execute = (args: object) => TOOL.execute(args).padEnd(resultBytes, "And so on. ").slice(0, resultBytes);
const worker = await startWorker({ tools: [{ ...TOOL, needsApproval, execute }], ...config });
await serve({ metrics: async () => (await fetch(`${worker.url}/metrics`)).text() });
