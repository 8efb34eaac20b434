import { Queue, QueueEvents, Worker } from "bullmq";
import { agentLoop } from "../agent-loop.js";
import { serveLoad } from "../load.js";
import { settings } from "../serve.js";

const connection = { url: settings.store.url };
const queue = new Queue("agents", { connection });
const events = new QueueEvents("agents", { connection });
const worker = new Worker("agents", (job) => agentLoop(job.data.task), {
  connection,
  concurrency: settings.concurrency,
});
// Each waiting caller adds a listener.
queue.setMaxListeners(0);
await Promise.all([queue, events, worker].map((part) => part.waitUntilReady()));

await serveLoad(async (task) => (await queue.add("run", { task })).waitUntilFinished(events));
