import { DBOS } from "@dbos-inc/dbos-sdk";
import { agentLoop } from "../agent-loop.js";
import { serveLoad } from "../load.js";
import { settings } from "../serve.js";

const workflow = DBOS.registerWorkflow(
  (task: string) => agentLoop(task, (name, work) => DBOS.runStep(work, { name })),
  { name: "agent" },
);
DBOS.setConfig({ name: "bench", systemDatabaseUrl: settings.store.url, enableOTLP: false, logLevel: "warn" });
await DBOS.launch();

await serveLoad(workflow);
