import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger } from "./bill.js";
import { billed } from "./bill.js";
import type { Output } from "./compose.js";
import { newId } from "./ids.js";
import type { RequestLog } from "./log.js";
import { errorTypeOf } from "./rejection.js";
import type { SimulatedRequest } from "./request.js";
import type { HttpFaultOptions, Interruption, ReplyStep } from "./script.js";
import { framesOf, messageOf, openingUsage, sse } from "./wire.js";

type HeaderValues = Record<string, string>;

const JSON_TYPE = "application/json";
const DEFAULT_DELTAS = 8;

export function writeHead(
  response: ServerResponse,
  status: number,
  type: string,
  headers?: HeaderValues,
): void {
  response.writeHead(status, {
    "content-type": type,
    "request-id": newId("req"),
    ...headers,
    "runlease-simulated": "true",
  });
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: object,
  headers?: HeaderValues,
): void {
  writeHead(response, status, JSON_TYPE, headers);
  response.end(JSON.stringify(body));
}

/** Returns the message that it sent. */
export function sendError(response: ServerResponse, status: number, options: HttpFaultOptions): string {
  const { type = errorTypeOf(status), errorCode, retryAfterSeconds } = options;
  // The service says where a request is wrong, which tells that apart from trouble with the account.
  const { message = `Simulated ${type}${type === "invalid_request_error" ? " in messages.0" : ""}` } =
    options;
  const id = newId("req");
  const error = { type, message, details: errorCode === undefined ? undefined : { error_code: errorCode } };
  const headers: HeaderValues = { "request-id": id, ...options.headers };
  if (retryAfterSeconds !== undefined) headers["retry-after"] = String(retryAfterSeconds);
  sendJson(response, status, { type: "error", error, request_id: id }, headers);
  return message;
}

/** Writes one call's response, and keeps its log entry and the bill true to what was written. */
export class Responder {
  readonly #response: ServerResponse;
  readonly #request: SimulatedRequest;
  readonly #log: RequestLog;
  readonly #ledger: Ledger;
  #droppedByServer = false;

  constructor(response: ServerResponse, request: SimulatedRequest, log: RequestLog, ledger: Ledger) {
    this.#response = response;
    this.#request = request;
    this.#log = log;
    this.#ledger = ledger;
  }

  get isClosed(): boolean {
    return this.#request.endedAtMs !== undefined;
  }

  onClosed(serverIsClosing: boolean): void {
    const request = this.#request;
    request.endedAtMs = Date.now();
    request.clientClosed = !(this.#response.writableEnded || this.#droppedByServer || serverIsClosing);
    if (request.clientClosed) request.clientClosedAtMs = request.endedAtMs;
    this.#log.changed(request);
  }

  error(status: number, options: HttpFaultOptions): void {
    if (this.#response.headersSent) {
      this.dropSocket();
      return;
    }
    this.#request.error = sendError(this.#response, status, options);
    this.#request.status = status;
    this.#log.changed(this.#request);
  }

  html(): void {
    this.#start("text/html");
    this.#response.end("<!doctype html><title>Simulated gateway</title><p>This is not the Messages API.</p>");
  }

  /** What was written is flushed first, so the client sees all the usage that is billed. */
  dropSocket(): void {
    this.#droppedByServer = true;
    this.#response.socket?.destroySoon();
  }

  async stream(output: Output, step: ReplyStep, headers: HeaderValues): Promise<void> {
    const { frames, midpoint, ending } = framesOf(output, step.deltas ?? DEFAULT_DELTAS);
    const { deltaMs, hold, interruption } = step;
    this.#start("text/event-stream; charset=utf-8", headers);
    if (!deltaMs && !hold && !interruption) {
      this.#finish(output, frames.join("") + ending);
      return;
    }
    this.#response.write(frames[0]);
    this.#bill(output.model, openingUsage(output));
    await this.#pace(frames.slice(1, midpoint), deltaMs);
    await hold;
    if (!interruption) await this.#pace(frames.slice(midpoint), deltaMs);
    if (this.isClosed) return;
    if (interruption) this.#interrupt(interruption, sse({ type: "ping" }));
    else this.#finish(output, ending);
  }

  /** Without a stream, usage comes last: a broken response reports none and is not billed. */
  async message(output: Output, { hold, interruption }: ReplyStep, headers: HeaderValues): Promise<void> {
    await hold;
    if (this.isClosed) return;
    if (interruption?.kind === "error") {
      this.error(interruption.type === "overloaded_error" ? 529 : 500, interruption);
      return;
    }
    const json = JSON.stringify(messageOf(output, true));
    this.#start(JSON_TYPE, headers);
    if (!interruption) {
      this.#finish(output, json);
      return;
    }
    this.#response.write(json.slice(0, json.indexOf('"content"')));
    this.#log.changed(this.#request);
    this.#interrupt(interruption, " ");
  }

  #start(contentType: string, headers?: HeaderValues): void {
    writeHead(this.#response, 200, contentType, headers);
    this.#request.status = 200;
  }

  #finish(output: Output, rest: string): void {
    this.#response.end(rest);
    this.#request.stopReason = output.stopReason;
    this.#bill(output.model, output.usage);
  }

  #bill(model: string, reported: Output["usage"]): void {
    const usage = billed(reported);
    this.#ledger.report(model, usage, this.#request.usage);
    this.#request.usage = usage;
    this.#log.changed(this.#request);
  }

  async #pace(frames: string[], deltaMs: number | undefined): Promise<void> {
    for (const frame of frames) {
      if (deltaMs) await sleep(deltaMs, undefined, { ref: false });
      if (this.isClosed) return;
      this.#response.write(frame);
    }
  }

  #interrupt(interruption: Interruption, ping: string): void {
    const response = this.#response;
    if (interruption.kind === "end") response.end();
    // Node holds a response's writes back until the next tick.
    if (interruption.kind === "destroy") response.write(ping, () => this.dropSocket());
    if (interruption.kind === "error") {
      response.end(sse({ type: "error", error: { type: interruption.type, message: interruption.message } }));
    }
    if (interruption.kind === "pings") {
      const timer = setInterval(
        () => response.writableNeedDrain || response.write(ping),
        interruption.everyMs,
      );
      response.once("close", () => clearInterval(timer));
    }
  }
}
