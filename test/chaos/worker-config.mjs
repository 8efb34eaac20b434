// Stamps requests as they are made. A busy server can read one that was given up on after its successor.
import { subscribe } from "node:diagnostics_channel";
import config from "../support/worker-config.mjs";

const trueNowMs = () => Date.now() - Number(process.env.TEST_SKEW_MS ?? 0);

subscribe("undici:request:create", ({ request }) => request.addHeader("sent-at-ms", String(trueNowMs())));

const stamping = (tool) => ({
  ...tool,
  execute: (args, context) => tool.execute({ ...args, sentAtMs: trueNowMs() }, context),
});

export default { ...config, tools: config.tools.map(stamping) };
