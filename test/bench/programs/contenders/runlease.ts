import { startClient, startWorker } from "../embedded.js";
import { serveLoad } from "../load.js";

await startWorker();
await serveLoad(startClient());
