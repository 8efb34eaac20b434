import type { Job } from "bullmq";
import { Webhook } from "standardwebhooks";
import { Agent, request } from "undici";
import type { BackgroundOptions } from "../../engine/dispatch/side-queue.js";
import { SideQueue } from "../../engine/dispatch/side-queue.js";
import type { DueHandlers } from "../../engine/due/reconciler.js";
import { UnreadableError } from "../../redis/codec.js";
import type { Deployment } from "./deployment.js";
import { dropDelivery, readDelivery, runOfDelivery } from "./stored-deliveries.js";

export const MAX_DELIVERY_ATTEMPTS = 15;
const TIMEOUT_MS = 10_000;
const AT_ONCE = 50;
const GONE = 410;

/** One second, then three times as long each time, up to four hours. That makes about a day in all. */
const backoffMs = (failures: number) =>
  Math.round(Math.min(1000 * 3 ** (failures - 1), 4 * 3_600_000) * (0.9 + Math.random() / 5));

/** Makes the processor of the queue's jobs, each of which is one attempt at one delivery. */
function sender(store: Deployment, secret: string, { log, signal }: BackgroundOptions) {
  const webhook = new Webhook(secret);
  // An agent of our own follows no redirect, whatever the application has made the global one do.
  const dispatcher = new Agent({ headersTimeout: TIMEOUT_MS, connectTimeout: TIMEOUT_MS });
  signal.addEventListener("abort", () => void dispatcher.destroy().catch(store.troubles.reporter("closing")));

  async function post(url: string, id: string, body: string): Promise<number> {
    const now = new Date();
    const response = await request(url, {
      dispatcher,
      method: "POST",
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      headers: {
        "content-type": "application/json",
        "user-agent": "runlease",
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
        "webhook-signature": webhook.sign(id, now, body),
      },
    });
    // The status is the answer. Reading the body only frees the connection, so its failure fails nothing.
    await response.body.dump().catch(store.troubles.reporter("side-queue"));
    return response.statusCode;
  }

  /** The HTTP status, or a code for why there was none. An error's message can hold the URL. */
  async function attempt(id: string): Promise<number | string | undefined> {
    const delivery = await readDelivery(store, id);
    if (!delivery) return undefined;
    if (!store.callbackHosts.allows(delivery.url)) return "HOST_NOT_ALLOWED";
    return post(delivery.url, `msg_${id}`, JSON.stringify(delivery.event)).catch((error) =>
      typeof error.code === "string" ? error.code : error.name,
    );
  }

  return async ({ id = "", attemptsMade }: Job): Promise<boolean> => {
    const answer = await attempt(id).catch((error) =>
      error instanceof UnreadableError ? "ENCRYPTION_KEY_MISSING" : Promise.reject(error),
    );
    if (answer === undefined) return true;
    if (!(typeof answer === "number" && answer >= 200 && answer < 300)) {
      if (signal.aborted) return false;
      const facts = { runRef: runOfDelivery(id), attempt: attemptsMade + 1, answer };
      if (answer !== GONE && facts.attempt < MAX_DELIVERY_ATTEMPTS) {
        log.warn(facts, "callback failed");
        return false;
      }
      log.error(facts, "callback given up");
    }
    await dropDelivery(store, id);
    return true;
  };
}

/** Every process gives recorded deliveries their jobs. Those with a secret and allowed hosts also send them. */
export function startCallbacks(store: Deployment, options: BackgroundOptions): DueHandlers {
  const { webhookSecret: secret, callbackHosts: hosts } = store;
  const { log } = options;
  const queue = new SideQueue<object>(store, "callbacks", options);
  if (secret && !hosts.isEmpty) {
    queue.consume({ concurrency: AT_ONCE, backoffMs, process: sender(store, secret, options) });
  } else if (!hosts.isEmpty) {
    log.warn("This process sends no callbacks, since RUNLEASE_WEBHOOK_SECRET is not set.");
  }
  return {
    callback: (id, shard) => queue.add(shard, id, {}),
    async lapse(id, shard) {
      await queue.remove(shard, id);
      if (await dropDelivery(store, id)) {
        log.error({ runRef: runOfDelivery(id), answer: "LAPSED" }, "callback given up");
      }
    },
  };
}
