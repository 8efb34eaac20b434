import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Tool } from "runlease";
import { onCleanup } from "./cleanup.js";

/** Runs the tools of worker processes in the test's own, where they outlive a killed worker as a real service does. */
export async function startToolServer(tools: Tool[]) {
  const server = createServer(async (request, response) => {
    const { name, args, context } = (await json(request).catch(() => ({}))) as any;
    const left = new AbortController();
    response.on("close", () => response.writableEnded || left.abort());
    try {
      const tool = tools.find((each) => each.name === name)!;
      response.end(JSON.stringify({ value: await tool.execute(args, { ...context, signal: left.signal }) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
