import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { onCleanup } from "./cleanup.js";
import { startRedisProxy } from "./redis-proxy.js";

/** A way to Redis that carries so many bytes a second, in each direction of each connection. */
export async function startSlowLink({ port }: { port: number }, bytesPerSecond: number) {
  async function* slowly(chunks: AsyncIterable<Buffer>) {
    for await (const chunk of chunks) {
      await sleep((chunk.length / bytesPerSecond) * 1000);
      yield chunk;
    }
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port, noDelay: true });
    void Promise.allSettled([pipeline(near, slowly, far), pipeline(far, slowly, near)]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => void server.close());
  return `redis://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A way to Redis that measures what passes: the replies in all, and the largest reply and command. */
export async function meterReplies(redis: { url: string }) {
  const bytes = { read: 0, largestReply: 0, largestCommand: 0 };
  const { url } = await startRedisProxy(redis, ({ name, rawArgs }) => {
    bytes.largestCommand = Math.max(
      bytes.largestCommand,
      rawArgs.reduce((sum, { length }) => sum + length, 0),
    );
    if (!/^(eval|get|l|h)/.test(name) || name === "hello") return "forward";
    return {
      afterReply({ bytes: { length } }) {
        bytes.read += length;
        bytes.largestReply = Math.max(bytes.largestReply, length);
      },
    };
  });
  return { url, bytes };
}
