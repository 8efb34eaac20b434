import { startWorker } from "./embedded.js";
import { serve } from "./serve.js";

const execute = () => "ok";
const worker = await startWorker({
  tools: [
    { name: "look", execute },
    { name: "pay", needsApproval: true, execute },
  ],
});

await serve({ metrics: async () => (await fetch(`${worker.url}/metrics`)).text() });
