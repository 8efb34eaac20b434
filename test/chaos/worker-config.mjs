// Stamps requests as they are made. A busy server can read one that was given up on after its successor.
import { subscribe } from "node:diagnostics_channel";
import config from "../support/worker-config.mjs";

subscribe("undici:request:create", ({ request }) => request.addHeader("sent-at-ms", String(Date.now())));

const stamping = (tool) => ({
  ...tool,
  execute: (args, context) => tool.execute({ ...args, sentAtMs: Date.now() }, context),
});

export default { ...config, tools: config.tools.map(stamping) };
