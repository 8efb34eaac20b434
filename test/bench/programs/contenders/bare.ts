import { agentLoop } from "../agent-loop.js";
import { serveLoad } from "../load.js";

await serveLoad(agentLoop);
