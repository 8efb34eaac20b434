import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { EventStreamCodec } from "@smithy/eventstream-codec";
import { createParser } from "eventsource-parser";
import type { SimulatedApi } from "runlease/testing";
import { onCleanup } from "./cleanup.js";

// The routes and framing of Bedrock and Vertex, in front of the simulated API, for their real SDK packages.

type Handler = (request: IncomingMessage, body: any, response: ServerResponse) => Promise<unknown>;

async function serve(handle: Handler) {
  const server = createServer(async (request, response) => {
    await handle(request, await json(request), response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

const forward = (api: SimulatedApi, route: string, { anthropic_version: _, ...body }) =>
  fetch(api.url + route, {
    method: "POST",
    headers: { "x-api-key": api.apiKey },
    body: JSON.stringify(body),
  });

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function frame(kind: "event" | "exception", name: string, payload: object) {
  const header = (value: string) => ({ type: "string" as const, value });
  const headers = {
    ":message-type": header(kind),
    [`:${kind}-type`]: header(name),
    ":content-type": header("application/json"),
  };
  return codec.encode({ headers, body: Buffer.from(JSON.stringify(payload)) });
}

/** It refuses the top-level cache mark, sends no pings, and throttles inside HTTP 200. */
export const startBedrock = (api: SimulatedApi) =>
  serve(async ({ url = "", headers }, body, response) => {
    const refuse = (status: number, message: string) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ message }));
    const [, model] = /^\/model\/(.+)\/invoke-with-response-stream$/.exec(url) ?? [];
    if (!model) return refuse(404, "No such route");
    if (!headers.authorization?.startsWith("AWS4-HMAC-SHA256")) return refuse(403, "Unsigned");
    if (body.cache_control) return refuse(400, "cache_control: Extra inputs are not permitted");
    const answer = await forward(api, "/v1/messages", {
      ...body,
      model: decodeURIComponent(model),
      stream: true,
    });
    if (!answer.ok && answer.status !== 429)
      return refuse(answer.status, ((await answer.json()) as any).error.message);

    response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
    const throttled = frame("exception", "throttlingException", { message: "Too many tokens, please wait" });
    if (!answer.ok) return response.end(throttled);
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === "error") response.write(throttled);
        else if (event !== "ping")
          response.write(frame("event", "chunk", { bytes: Buffer.from(data).toString("base64") }));
      },
    });
    for await (const text of answer.body!.pipeThrough(new TextDecoderStream())) parser.feed(text);
    return response.end();
  });

export const startVertex = (api: SimulatedApi) =>
  serve(async ({ url = "" }, body, response) => {
    const [, model] = /\/publishers\/anthropic\/models\/(.+):\w+$/.exec(url) ?? [];
    const answer = await (model === "count-tokens"
      ? forward(api, "/v1/messages/count_tokens", body)
      : forward(api, "/v1/messages", { ...body, model: decodeURIComponent(model) }));
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type")! });
    for await (const chunk of answer.body!) response.write(chunk);
    return response.end();
  });
