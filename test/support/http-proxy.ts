import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { onCleanup } from "./cleanup.js";

/**
 * What to do with a request in place of passing it on: answer it, lose the reply once the producer has acted, never
 * answer, or cut the reply off after the first piece that holds `cutAfter`.
 */
export type Trouble =
  | { status: number; headers?: Record<string, string>; body?: string }
  | "lose-reply"
  | "hang"
  | { cutAfter: string };

export const HTML_PAGE = {
  status: 502,
  headers: { "content-type": "text/html" },
  body: "<h1>nginx-inside</h1>",
};

/** A reverse proxy under the path /prefix. Each request takes the first of `troubles`, if there is one. */
export async function startHttpProxy(target: string) {
  const troubles: (Trouble | undefined)[] = [];
  const requests: { route: string; atMs: number; headers: IncomingMessage["headers"] }[] = [];

  function serve(incoming: IncomingMessage, outgoing: ServerResponse) {
    const { method, headers } = incoming;
    const path = incoming.url!.replace(/^\/prefix/, "");
    requests.push({ route: `${method} ${path}`, atMs: Date.now(), headers });
    const trouble: any = troubles.shift();
    if (trouble === "hang") return;
    if (trouble?.status) return void outgoing.writeHead(trouble.status, trouble.headers).end(trouble.body);
    const onward = request(
      target + path,
      { method, headers: { ...headers, host: new URL(target).host } },
      (answer) => {
        if (trouble === "lose-reply") return void outgoing.destroy();
        outgoing.writeHead(answer.statusCode!, answer.headers).flushHeaders();
        answer.on("data", (piece) => {
          const isLast = trouble && piece.includes(trouble.cutAfter);
          if (isLast) answer.pause();
          outgoing.write(piece, () => isLast && outgoing.socket?.end());
        });
        answer.on("end", () => outgoing.end()).on("error", () => outgoing.destroy());
      },
    );
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward).on("error", () => outgoing.destroy());
  }

  const server = createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/prefix`, troubles, requests };
}
