import { EventEmitter, once } from "node:events";
import { RunleaseError } from "@runlease/contract";
import { shardOfRef } from "@runlease/core/agent";
import type { Logger } from "@runlease/core/logging";
import { loggable, unlessAborted } from "@runlease/core/logging";
import type { FastifyInstance, FastifyReply } from "fastify";
import type { Callers } from "../auth/callers.js";
import type { ProducerMetrics } from "../metrics.js";

const RECHECK_KEYS_MS = 1000;
const CLOSING_GRACE_MS = 3000;

const shuttingDown = () => new RunleaseError("UNAVAILABLE", "This producer is shutting down. Try again.");
const callerLeft = new RunleaseError("UNAVAILABLE", "The caller has left.");

/** The requests in flight. It logs and measures each, and ends those that would otherwise stay open. */
export class Traffic {
  private readonly held = new Map<FastifyReply, AbortController>();
  private readonly events = new EventEmitter();
  private inFlight = 0;
  private closing = false;

  constructor(
    private readonly callers: Callers,
    private readonly metrics: ProducerMetrics,
    private readonly log: Logger,
  ) {}

  get isClosing() {
    return this.closing;
  }

  watch(app: FastifyInstance): void {
    const recheck = setInterval(() => this.dropRevoked(), RECHECK_KEYS_MS).unref();

    app.addHook("onRequest", async (_request, reply) => {
      const startMs = performance.now();
      this.inFlight++;
      reply.raw.once("close", () => this.finish(reply, performance.now() - startMs));
      reply.headers({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
      if (this.closing) throw shuttingDown();
    });

    app.addHook("preClose", async () => {
      this.closing = true;
      clearInterval(recheck);
      for (const controller of this.held.values()) controller.abort(shuttingDown());
      if (this.inFlight === 0) return;
      await unlessAborted(once(this.events, "idle", { signal: AbortSignal.timeout(CLOSING_GRACE_MS) }));
    });
  }

  /** For a stream or a long poll. Fires when the caller leaves, its key or token ends, or the producer closes. */
  hold(reply: FastifyReply): AbortSignal {
    if (this.closing) return AbortSignal.abort(shuttingDown());
    if (reply.raw.destroyed) return AbortSignal.abort(callerLeft);
    const controller = new AbortController();
    this.held.set(reply, controller);
    this.metrics.openStreams.inc({ route: reply.request.routeOptions.url });
    return controller.signal;
  }

  logBrokenStream(reply: FastifyReply, error: unknown): void {
    // Our own errors can name a caller's ids, so the code is all that is kept of them.
    const kept = error instanceof RunleaseError ? { code: error.code } : loggable(error);
    this.log.warn({ ...subjectOf(reply), error: kept }, "stream failed");
  }

  private finish(reply: FastifyReply, tookMs: number) {
    const subject = subjectOf(reply);
    const { method, route } = subject;
    // 499 is the custom for a caller who left before the answer.
    const status = reply.raw.headersSent ? reply.raw.statusCode : 499;
    const controller = this.held.get(reply);
    if (controller) {
      controller.abort(callerLeft);
      this.held.delete(reply);
      this.metrics.openStreams.dec({ route });
    } else {
      this.metrics.requestSeconds.observe({ method, route, status }, tookMs / 1000);
    }
    // Probes, scrapes and polls would drown the rest.
    const level = (method === "GET" || method === "HEAD") && status < 400 ? "debug" : "info";
    this.log[level]({ ...subject, status, tookMs: Math.round(tookMs) }, "request");
    if (--this.inFlight === 0) this.events.emit("idle");
  }

  private dropRevoked() {
    for (const [{ request }, controller] of this.held) {
      if (!request.caller.keyId && !request.caller.chat) continue;
      this.callers.lapseOf(request.caller).then(
        (lapse) => lapse && controller.abort(lapse),
        // While Redis is down a stream has nothing to tell, so it may stay open.
        () => {},
      );
    }
  }
}

/** The route's pattern stands for the URL, whose ids and query are the caller's text. */
function subjectOf({ request }: FastifyReply) {
  const { ref = "" } = request.params as { ref?: string };
  return {
    method: request.method,
    route: request.routeOptions.url ?? "unknown",
    runRef: shardOfRef(ref) === undefined ? undefined : ref,
    keyId: request.caller?.keyId,
  };
}
