import type { IncomingMessage, ServerResponse } from "node:http";
import type { BatchOptions, ItemAnswerer } from "./batches.js";
import { Batches } from "./batches.js";
import { parseJson } from "./body.js";
import { Rejection } from "./rejection.js";
import { sendError, sendJson, writeHead } from "./responder.js";

export const BATCHES_PATH = "/v1/messages/batches";
export const MAX_BATCH_BYTES = 256_000_000;

/** The routes under `BATCHES_PATH`. */
export class BatchRoutes {
  readonly batches: Batches;
  #creations = 0;

  constructor(
    private readonly options: BatchOptions = {},
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.batches = new Batches(options);
  }

  /** `raw` is undefined for a body that was too large. */
  handle(
    { method, url = "" }: IncomingMessage,
    response: ServerResponse,
    raw: string | undefined,
    answer: ItemAnswerer,
  ): unknown {
    const { batches } = this;
    const { pathname, searchParams } = new URL(url, "http://simulated");
    const [, id = "", action = ""] = pathname.slice(BATCHES_PATH.length).split("/");
    switch (`${method} ${id && "id"} ${action}`.trim()) {
      case "POST":
        return this.#create(response, raw, answer);
      case "GET":
        return sendJson(response, 200, batches.list(searchParams));
      case "GET id":
        return sendJson(response, 200, batches.retrieve(id));
      case "POST id cancel":
        return sendJson(response, 200, batches.cancel(id));
      case "DELETE id":
        return sendJson(response, 200, batches.delete(id));
      case "GET id results": {
        const lines = batches.results(id);
        writeHead(response, 200, "application/x-jsonl");
        for (const line of lines) response.write(line);
        return response.end();
      }
      default:
        throw new Rejection(`The simulated API has no route ${method} ${pathname}`, 404);
    }
  }

  #create(response: ServerResponse, raw: string | undefined, answer: ItemAnswerer): unknown {
    const { maxBytes = MAX_BATCH_BYTES, onCreate } = this.options;
    if (raw === undefined || Buffer.byteLength(raw) > maxBytes)
      throw new Rejection("The batch is too large", 413);
    const fault = onCreate?.(++this.#creations);
    if (typeof fault === "object")
      return fault.kind === "http" ? sendError(response, fault.status, fault) : response.destroy();
    const created = this.batches.create(parseJson(raw), answer, this.onFailure);
    return fault === "lose-reply" ? response.destroy() : sendJson(response, 200, created);
  }
}
