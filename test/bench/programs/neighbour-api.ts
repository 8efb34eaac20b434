// The provider of the neighbours benchmark. A run's task says how it is answered.
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fault, reply, startSimulatedApi } from "runlease/testing";
import { serve, settings } from "./serve.js";

const TURN_MS = 100;
const SENTENCE = "Every invoice of this account was paid in full on the day that it was due.";

function answer(kind: string, turn: number) {
  const children = (task: string) =>
    reply.toolCalls(
      Array.from({ length: settings.width }, (_, at) => ({
        name: "spawn_agent",
        input: { task: `${task} ${at}` },
      })),
    );
  if (kind === "quiet" && turn === 1) return reply.toolCall("look");
  if (kind === "pattern") return SENTENCE;
  if (kind === "enum") return reply.json(Array(3000).fill("x"));
  if (kind === "tree") return children("branch");
  if (kind === "branch") return children("asking");
  return kind === "asking" && turn === 1 ? reply.toolCall("pay") : "done";
}

const api = await startSimulatedApi({
  log: false,
  async script({ task, turn, body }) {
    if (body.model === settings.overloaded) return fault.http(529);
    const [kind] = task.split(" ");
    if (kind !== "asking") await sleep(TURN_MS);
    return answer(kind, turn);
  },
});

// The real provider is not one thread, so requests of many megabytes are read by a second process.
const front = createServer((incoming, response) => {
  const { method, url, headers } = incoming;
  const base = (Number(headers["content-length"]) > 2 ** 20 && settings.largeUrl) || api.url;
  const outgoing = request(base + url, { method, headers }, (answered) =>
    answered.pipe(response.writeHead(answered.statusCode!, answered.headers)),
  );
  incoming.pipe(outgoing.on("error", () => response.destroy()));
});
front.keepAliveTimeout = 120_000;
await once(front.listen(0, "127.0.0.1"), "listening");

await serve({
  provider: () => ({
    apiKey: api.apiKey,
    baseUrl: `http://127.0.0.1:${(front.address() as AddressInfo).port}`,
  }),
});
