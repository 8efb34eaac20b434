import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { CallbackEvent } from "runlease";
import { Webhook } from "standardwebhooks";
import { onCleanup } from "./cleanup.js";
import { until } from "./until.js";

export const WEBHOOK_SECRET = `whsec_${randomBytes(32).toString("base64")}`;

/** Store options that let callbacks reach a receiver. */
export const CALLBACKS = { callbackHosts: "127.0.0.1", webhookSecret: WEBHOOK_SECRET };

/** Takes callbacks on loopback, and keeps only those whose signature holds. `answer` gives each a status. */
export async function startReceiver(
  answer: (count: number, response: ServerResponse) => number | Promise<number> = () => 204,
) {
  const received: { id: string; path: string; body: string; event: CallbackEvent }[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const headers = request.headers as Record<string, string>;
    const event = new Webhook(WEBHOOK_SECRET).verify(body, headers) as CallbackEvent;
    received.push({ id: headers["webhook-id"]!, path: request.url!, body, event });
    response.statusCode = await answer(received.length, response);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => {
    server.closeAllConnections();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received,
    /** All that came, once there are this many. */
    got: (count: number) => until(() => received.length >= count && received, { what: `${count} callbacks` }),
  };
}
