import { onCleanup } from "./cleanup.js";
import type { TestRedis } from "./redis.js";

/** Records what is published on these channels. The function that it gives returns all of it so far. */
export async function recordPublished(redis: TestRedis, pattern: string) {
  const listener = redis.client.duplicate();
  onCleanup(() => listener.disconnect());
  const messages: string[] = [];
  listener.on("pmessage", (_pattern, _channel, message) => messages.push(message));
  await listener.psubscribe(pattern);
  // The answer comes after every earlier message.
  return () => listener.ping().then(() => messages);
}
