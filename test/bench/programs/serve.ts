import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { inspect } from "node:util";

/** What `startProgram` was given. */
export const settings = JSON.parse(process.argv[2]);

/** Tells `startProgram` that this process is ready, and answers its calls. */
export async function serve(methods: Record<string, (input: any) => unknown>) {
  const server = createServer(async (request, response) => {
    try {
      response.end(JSON.stringify({ value: await methods[request.url!.slice(1)](await json(request)) }));
    } catch (error) {
      response.end(JSON.stringify({ error: inspect(error) }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  console.log(`serving http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}
