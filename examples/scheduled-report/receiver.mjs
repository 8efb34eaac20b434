import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const { RUNLEASE_WEBHOOK_SECRET = "", RUNLEASE_URL = "http://127.0.0.1:7420", PORT = "7430" } = process.env;
const webhook = new Webhook(RUNLEASE_WEBHOOK_SECRET);
// A callback can come twice. A real service would keep the ids in its database.
const seen = new Set();

/** @param {import("node:http").IncomingMessage} request */
async function receive(request) {
  const headers = /** @type {Record<string, string>} */ (request.headers);
  const event = webhook.verify(await text(request), headers); // Throws unless the signature holds.
  const { type, data } = /** @type {import("runlease").CallbackEvent} */ (event);
  const id = headers["webhook-id"];
  if (type !== "run.finished" || seen.has(id)) return;

  const response = await fetch(`${RUNLEASE_URL}/v1/runs/${data.runRef}`);
  if (!response.ok) throw new Error(`The run could not be read: HTTP ${response.status}`);
  const run = /** @type {import("runlease").RunRecord} */ (await response.json());
  const what = `${run.taskId}@${run.taskVersion} (${run.triggerSource}${run.simulated ? ", simulated" : ""})`;
  console.log(`${what} ${run.state}: ${JSON.stringify(run.result ?? run.error)}`);
  seen.add(id);
}

const server = createServer(async (request, response) => {
  try {
    await receive(request);
    response.writeHead(204).end();
  } catch (error) {
    console.error(String(error));
    response.writeHead(500).end(); // Anything but 2xx is sent again later.
  }
});
server.listen(Number(PORT), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Waiting for reports on port ${port}`);
});
