import { once } from "node:events";
import { createServer } from "node:http2";
import type { AddressInfo } from "node:net";
import { until } from "../../../support/until.js";
import { agentLoop } from "../agent-loop.js";
import { serveLoad } from "../load.js";
import { settings } from "../serve.js";

// Restate's SDK needs this, and Node 20 lacks it.
(Promise as any).withResolvers ??= () => {
  const parts: any = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};
process.env.RESTATE_LOGGING = "WARN";
const restate = await import("@restatedev/restate-sdk");
const { connect } = await import("@restatedev/restate-sdk-clients");

const agent = restate.service({
  name: "agent",
  handlers: { run: (context, task: string) => agentLoop(task, (name, work) => context.run(name, work)) },
});
const server = createServer(restate.createEndpointHandler({ services: [agent] }));
await once(server.listen(0, "127.0.0.1"), "listening");

const { url, adminUrl } = settings.store;
const body = JSON.stringify({ uri: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
const headers = { "content-type": "application/json" };
await until(async () => (await fetch(`${adminUrl}/deployments`, { method: "POST", headers, body })).ok);
await until(async () => (await (await fetch(`${url}/restate/health`)).text()).includes("agent"));

const client = connect({ url }).serviceClient(agent);
await serveLoad((task) => client.run(task));
