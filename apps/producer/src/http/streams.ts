import { once } from "node:events";
import type { OutgoingHttpHeaders } from "node:http";
import type { FastifyReply } from "fastify";
import type { Traffic } from "./traffic.js";

export const JSON_LINES = "application/x-ndjson";
export const EVENT_STREAM = "text/event-stream";

const KEEP_ALIVE_MS = 15_000;

export interface Stream<Item> {
  contentType: typeof JSON_LINES | typeof EVENT_STREAM;
  items(signal: AbortSignal): AsyncIterable<Item> | Iterable<Item>;
  /** Without its last newline. */
  encode(item: Item): string;
}

/**
 * Answers 200 at once, so whatever deserves another status must be found out first. The next item is not asked
 * for until the reader has taken the last.
 */
export async function sendStream<Item>(traffic: Traffic, reply: FastifyReply, stream: Stream<Item>) {
  const signal = traffic.hold(reply);
  signal.throwIfAborted();
  // nginx would otherwise hold lines back.
  reply.headers({ "content-type": stream.contentType, "x-accel-buffering": "no" }).hijack();
  const { raw } = reply;
  raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders).flushHeaders();

  // The closing chunk is then never sent, so that no client takes a part for the whole.
  const breakOff = () => raw.writableFinished || raw.destroy();
  signal.addEventListener("abort", breakOff);
  const keepAlive = () => raw.writableNeedDrain || raw.write(": keep-alive\n\n");
  const timer = stream.contentType === EVENT_STREAM ? setInterval(keepAlive, KEEP_ALIVE_MS) : undefined;
  try {
    for await (const item of stream.items(signal)) {
      if (!raw.write(`${stream.encode(item)}\n`)) await once(raw, "drain", { signal });
    }
    if (!signal.aborted) raw.end();
  } catch (error) {
    if (!signal.aborted) traffic.logBrokenStream(reply, error);
    breakOff();
  } finally {
    clearInterval(timer);
  }
}
