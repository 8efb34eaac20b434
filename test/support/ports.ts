import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { onCleanup } from "./cleanup.js";

/**
 * A loopback TCP port that stays this test's, even while nothing listens on it.
 * Other test processes are kept off by holding the UDP port of the same number. The range lies below
 * the kernel's ephemeral ports, and so does the Redis Cluster bus at port + 10,000.
 */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(11_000, 21_000);
    const claim = createSocket("udp4").unref();
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      const probe = createServer();
      await once(probe.listen(port, "127.0.0.1"), "listening");
      await once(probe.close(), "close");
      onCleanup(() => claim.close());
      return port;
    } catch {
      claim.close();
    }
  }
  throw new Error("Found no free port between 11000 and 21000.");
}
