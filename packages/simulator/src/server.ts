import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { isJsonObject, messageOf } from "@runlease/contract";
import { BATCHES_PATH, BatchRoutes, MAX_BATCH_BYTES } from "./batch-routes.js";
import type { BatchOptions, ItemAnswerer, SimulatedBatch } from "./batches.js";
import type { Bill } from "./bill.js";
import { billed, Ledger } from "./bill.js";
import type { RequestBody } from "./body.js";
import { asRequestBody, parseJson } from "./body.js";
import type { RequestPredicate } from "./log.js";
import { RequestLog } from "./log.js";
import { errorTypeOf, Rejection } from "./rejection.js";
import type { SimulatedRequest } from "./request.js";
import { noConversation, readConversation } from "./request.js";
import { Responder, sendError, sendJson } from "./responder.js";
import type { Script } from "./script.js";
import type { ServiceOptions } from "./service.js";
import { Service } from "./service.js";
import { messageOf as messageBody } from "./wire.js";

const MAX_BODY_BYTES = 32 * 1024 * 1024;

export interface SimulatedApiOptions extends ServiceOptions {
  /** By default a free one. The server listens on 127.0.0.1 only. */
  port?: number;
  /** `false` keeps `requests` empty, so that memory stays flat. The bill is always kept. */
  log?: boolean;
  batch?: BatchOptions;
}

export interface SimulatedApi {
  /** The SDK's `baseURL`. */
  url: string;
  /** A dummy. Any other key works too, until it is refused. */
  apiKey: string;
  /** Every call to `/v1/messages`, oldest first, rejected ones included. */
  requests: SimulatedRequest[];
  /** Every batch that was made, oldest first. Their items are among `requests` once they have been answered. */
  batches: SimulatedBatch[];
  bill(): Bill;
  /** Replaces the script for calls that arrive from now on. Without one, replies are unscripted. */
  script(script?: Script): void;
  /** Answers 401 to this key, on both routes, until `acceptKey`. */
  refuseKey(apiKey: string): void;
  acceptKey(apiKey: string): void;
  /** The first request that matches, now or after any change to it. Rejects after `timeoutMs` (30,000). */
  waitFor(predicate: RequestPredicate, options?: { timeoutMs?: number }): Promise<SimulatedRequest>;
  /** Drops every connection. Rejects with the first error that a script threw, if one did. */
  close(): Promise<void>;
}

/** Gives undefined for a body past the limit, which is still read so that the client gets its answer. */
function readBody(incoming: IncomingMessage, onBody: (raw: string | undefined) => void): void {
  const maxBytes = incoming.url?.startsWith(BATCHES_PATH) ? MAX_BATCH_BYTES : MAX_BODY_BYTES;
  let chunks: Buffer[] = [];
  let bytes = 0;
  incoming.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
  });
  incoming.on("end", () => {
    const raw = bytes <= maxBytes ? Buffer.concat(chunks).toString() : undefined;
    chunks = [];
    onBody(raw);
  });
}

function bodyOf(raw: string | undefined): unknown {
  if (raw === undefined) throw new Rejection("Request exceeds the maximum size of 32 MB", 413);
  return parseJson(raw);
}

const keyOf = ({ headers }: IncomingMessage) =>
  headers.authorization?.replace(/^Bearer\s*/i, "") || headers["x-api-key"]?.toString() || undefined;

const newRequest = (incoming: IncomingMessage): SimulatedRequest => ({
  ...noConversation(),
  body: {} as RequestBody,
  headers: incoming.headers,
  apiKey: keyOf(incoming),
  receivedAtMs: Date.now(),
  clientClosed: false,
});

/** Starts a simulated Messages API on loopback, for the real SDK to talk to. */
export async function startSimulatedApi(options: SimulatedApiOptions = {}): Promise<SimulatedApi> {
  const service = new Service(options);
  const log = new RequestLog(options.log ?? true);
  const ledger = new Ledger();
  const refusedKeys = new Set<string>();
  let scriptFailure: { error: unknown } | undefined;
  let closed: Promise<unknown> | undefined;

  function authenticate(apiKey: string | undefined): void {
    if (apiKey === undefined) throw new Rejection("An API key is required", 401);
    if (refusedKeys.has(apiKey)) throw new Rejection("Invalid API key", 401);
  }

  function arrive(request: SimulatedRequest, raw: string | undefined): void {
    try {
      const body = bodyOf(raw);
      if (isJsonObject(body)) request.body = body as RequestBody;
      Object.assign(request, readConversation(asRequestBody(body)));
    } finally {
      log.add(request);
      // A bad key outranks a bad body, but the log shows what was asked either way.
      authenticate(request.apiKey);
    }
  }

  async function call(incoming: IncomingMessage, response: ServerResponse, raw: string | undefined) {
    const request = newRequest(incoming);
    const responder = new Responder(response, request, log, ledger);
    response.on("close", () => responder.onClosed(closed !== undefined));
    try {
      arrive(request, raw);
      await service.answer(request, responder);
    } catch (error) {
      if (!(error instanceof Rejection)) scriptFailure ??= { error };
      responder.error(statusOf(error), { message: messageOf(error) });
    }
  }

  const batchRoutes = new BatchRoutes(options.batch, (error) => {
    scriptFailure ??= { error };
  });

  const itemAnswerer =
    (incoming: IncomingMessage): ItemAnswerer =>
    async (params, { hitsCache, ...ids }) => {
      const request = { ...newRequest(incoming), ...ids, body: params as RequestBody };
      try {
        Object.assign(request, readConversation(asRequestBody(params)));
        const output = await service.answerItem(request, hitsCache);
        Object.assign(request, { status: 200, usage: billed(output.usage), stopReason: output.stopReason });
        ledger.report(output.model, billed(output.usage), undefined, true);
        return { type: "succeeded", message: messageBody(output, true) };
      } catch (error) {
        if (!(error instanceof Rejection)) scriptFailure ??= { error };
        Object.assign(request, { status: statusOf(error), error: messageOf(error) });
        return {
          type: "errored",
          error: { type: "error", error: { type: errorTypeOf(statusOf(error)), message: messageOf(error) } },
        };
      } finally {
        log.add(Object.assign(request, { endedAtMs: Date.now() }));
      }
    };

  function route(incoming: IncomingMessage, response: ServerResponse, raw: string | undefined): void {
    const target = `${incoming.method} ${incoming.url?.split("?")[0]}`;
    try {
      if (target === "POST /v1/messages") void call(incoming, response, raw);
      else if (target === "POST /v1/messages/count_tokens") {
        authenticate(keyOf(incoming));
        sendJson(response, 200, { input_tokens: service.countTokens(bodyOf(raw)) });
      } else if (incoming.url?.startsWith(BATCHES_PATH)) {
        authenticate(keyOf(incoming));
        batchRoutes.handle(incoming, response, raw, itemAnswerer(incoming));
      } else throw new Rejection(`The simulated API has no route ${target}`, 404);
    } catch (error) {
      sendError(response, statusOf(error), { message: messageOf(error) });
    }
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) =>
    readBody(incoming, (raw) => route(incoming, response, raw)),
  );
  await once(server.listen({ host: "127.0.0.1", port: options.port ?? 0, backlog: 4096 }), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    apiKey: "simulated-api-key",
    requests: log.requests,
    batches: batchRoutes.batches.all,
    bill: () => ledger.bill(),
    script: (script) => {
      service.script = script;
    },
    refuseKey: (apiKey) => void refusedKeys.add(apiKey),
    acceptKey: (apiKey) => void refusedKeys.delete(apiKey),
    waitFor: (predicate, { timeoutMs = 30_000 } = {}) => log.waitFor(predicate, timeoutMs),
    close: async () => {
      if (closed) return void (await closed);
      closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
      if (scriptFailure) throw scriptFailure.error;
    },
  };
}

const statusOf = (error: unknown) => (error instanceof Rejection ? error.status : 500);
