import { latch } from "./fleet.js";
import { controlOf, startRedisProxy } from "./redis-proxy.js";

/**
 * A proxy that holds a worker's first write whose step passes `matches`, before Redis sees it. Give `url` to the
 * worker, await `held`, do what is to race with the write, and call `release`.
 */
export async function holdWrite(redis: { url: string }, matches: (step: any) => unknown) {
  const [held, released] = [latch(), latch()];
  const proxy = await startRedisProxy(redis, async (command) => {
    const step = controlOf(command)?.step;
    if (!step || !matches(step)) return "forward";
    held.open();
    await released.opened;
    return "forward";
  });
  return { url: proxy.url, held: held.opened, release: released.open };
}
