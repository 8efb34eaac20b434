import { Webhook } from "standardwebhooks";
import { request } from "undici";
import type { BackgroundOptions, DueHandlers } from "../../engine/due/reconciler.js";
import { Bell } from "../../logging/bell.js";
import type { Logger } from "../../logging/loggable.js";
import { Outgoing } from "../../outgoing/outgoing.js";
import { UnreadableError } from "../../redis/codec.js";
import type { Deployment } from "./deployment.js";
import {
  dropDelivery,
  fileDelivery,
  readDelivery,
  retryDelivery,
  runOfDelivery,
  takeDeliveries,
} from "./stored-deliveries.js";

export const MAX_DELIVERY_ATTEMPTS = 15;
/** In flight to one host from one shard, over the whole fleet. */
export const DELIVERIES_PER_HOST = 32;
const DELIVERIES_PER_PROCESS = 1000;
const TAKEN_AT_ONCE = 100;
const TIMEOUT_MS = 10_000;
/** After this, a delivery whose sender has said nothing goes to another. */
const TAKEN_FOR_MS = TIMEOUT_MS + 2000;
/** Pushes do the waking. This is for the one that gets lost. */
const LOOK_AGAIN_MS = 5000;
const GONE = 410;

/** One second, then three times as long each time, up to four hours. That makes about a day in all. */
const backoffMs = (failures: number) =>
  Math.round(Math.min(1000 * 3 ** (failures - 1), 4 * 3_600_000) * (0.9 + Math.random() / 5));

/** Sends what the outbox gives it, until the signal fires. */
class Sender {
  private readonly webhook: Webhook;
  private readonly outgoing: Outgoing;
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    private readonly store: Deployment,
    secret: string,
    private readonly options: BackgroundOptions,
  ) {
    this.webhook = new Webhook(secret);
    // A dispatcher of our own follows no redirect, whatever the application has made the global one do.
    this.outgoing = new Outgoing(store.proxy, { connectTimeout: TIMEOUT_MS });
  }

  /** Resolves once what was cut short is back in the outbox. */
  async run(): Promise<void> {
    await Promise.all(this.options.shards.map((shard) => this.serve(shard)));
    await this.outgoing.destroy();
    await Promise.all(this.inFlight);
  }

  private async serve(shard: number) {
    const { store, inFlight } = this;
    const { signal } = this.options;
    const bell = new Bell();
    const unsubscribe = store.subscriptions.subscribe(store.key(shard, "outbox"), bell.ring);
    signal.addEventListener("abort", bell.ring);
    while (!signal.aborted) {
      const most = Math.max(0, Math.min(TAKEN_AT_ONCE, DELIVERIES_PER_PROCESS - inFlight.size));
      const terms = { most, perHost: DELIVERIES_PER_HOST, forMs: TAKEN_FOR_MS };
      const [taken = [], nextInMs] =
        (await takeDeliveries(store, shard, terms).catch(store.troubles.reporter("callbacks"))) ?? [];
      for (const [id, host] of taken) {
        const sending = this.attempt(id, host)
          .catch(store.troubles.reporter("callbacks"))
          .finally(() => {
            inFlight.delete(sending);
            bell.ring();
          });
        inFlight.add(sending);
      }
      await bell.next(most > 0 ? Math.min(nextInMs ?? LOOK_AGAIN_MS, LOOK_AGAIN_MS) : LOOK_AGAIN_MS);
    }
    unsubscribe();
  }

  private async attempt(id: string, host: string): Promise<void> {
    const { store } = this;
    const { log, signal } = this.options;
    const delivery = await readDelivery(store, id);
    if (delivery) {
      const answer = await delivery.open().then(
        ({ url, event }) => this.post(url, `msg_${id}`, JSON.stringify(event)),
        (error) => (error instanceof UnreadableError ? "ENCRYPTION_KEY_MISSING" : Promise.reject(error)),
      );
      if (!(typeof answer === "number" && answer >= 200 && answer < 300)) {
        if (signal.aborted)
          return void (await retryDelivery(store, { id, host, attempts: delivery.attempts, delayMs: 0 }));
        const attempts = delivery.attempts + 1;
        const facts = { runRef: runOfDelivery(id), attempt: attempts, answer };
        if (answer !== GONE && attempts < MAX_DELIVERY_ATTEMPTS) {
          log.warn(facts, "callback failed");
          return void (await retryDelivery(store, { id, host, attempts, delayMs: backoffMs(attempts) }));
        }
        log.error(facts, "callback given up");
      }
    }
    await dropDelivery(store, id, host);
  }

  /** The HTTP status, or a code for why there was none. An error's message can hold the URL. */
  private async post(url: string, id: string, body: string): Promise<number | string> {
    const { store } = this;
    if (!store.callbackHosts.allows(url)) return "HOST_NOT_ALLOWED";
    // A receiver refuses a signature whose time is far off, as this process's may be.
    const now = new Date(store.agreement.nowMs);
    try {
      const response = await request(url, {
        dispatcher: this.outgoing,
        method: "POST",
        body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
        headers: {
          "content-type": "application/json",
          "user-agent": "runlease",
          "webhook-id": id,
          "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
          "webhook-signature": this.webhook.sign(id, now, body),
        },
      });
      // The status is the answer. Reading the body only frees the connection, so its failure fails nothing.
      await response.body.dump().catch(store.troubles.reporter("callbacks"));
      return response.statusCode;
    } catch (error) {
      const { code, name } = Object(error);
      return typeof code === "string" ? code : name;
    }
  }
}

/** Every process puts recorded deliveries into the outbox. */
export const callbackHandlers = (store: Deployment, log: Logger): DueHandlers => ({
  callback: (id) => fileDelivery(store, id),
  async lapse(id) {
    if (await dropDelivery(store, id))
      log.error({ runRef: runOfDelivery(id), answer: "LAPSED" }, "callback given up");
  },
});

/** Those with a secret and allowed hosts also send them. */
export async function sendCallbacks(store: Deployment, options: BackgroundOptions): Promise<void> {
  if (store.callbackHosts.isEmpty) return;
  if (store.webhookSecret) return new Sender(store, store.webhookSecret, options).run();
  options.log.warn("This process sends no callbacks, since RUNLEASE_WEBHOOK_SECRET is not set.");
}
