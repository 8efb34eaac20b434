import type { EventSourceMessage } from "eventsource-parser";
import { createParser } from "eventsource-parser";
import type { Advice, Head } from "./failures.js";
import { foreign, served, timedOut, tryParse, unreachable } from "./failures.js";
import type { Query } from "./urls.js";
import { withQuery } from "./urls.js";

/** "METHOD /path". Write it with `route`, which escapes the ids. */
export type Route = string;

export interface Call {
  query?: Query;
  body?: unknown;
  headers?: Record<string, string | undefined>;
  /** In place of the API key. */
  token?: string;
  /** A field that the answer is sure to have, which tells it from another service's JSON. */
  has?: string;
  /** How long the producer may take to answer. With 0, any time. */
  answerMs?: number;
  signal?: AbortSignal;
}

/** As much of `fetch` as is used. */
export type Fetch = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body?: string;
    redirect: "manual";
    signal: AbortSignal;
  },
) => Promise<Head & Pick<Response, "body">>;

export interface ApiOptions {
  url: string;
  apiKey?: string;
  headers?: Record<string, string>;
  fetch?: Fetch;
  answerMs?: number;
  advice?: Advice;
}

/** For an answer's first byte, and for each pause within one that is no stream. */
const ANSWER_MS = 60_000;
/** Three keep-alive comments. */
const EVENT_SILENCE_MS = 45_000;

/**
 * The producer's HTTP API. Every failure is a RunleaseError, and one that may pass is UNAVAILABLE. A call that is
 * aborted throws its signal's reason.
 */
export class Api {
  /** Without a password or a trailing slash. */
  readonly url: string;
  readonly advice: Advice | undefined;
  readonly answerMs: number;
  /** Tells a producer that has gone away from an address that was never right. */
  hasAnswered = false;
  readonly #options: ApiOptions;

  constructor(options: ApiOptions) {
    const { origin, pathname } = new URL(options.url);
    this.url = origin + pathname.replace(/\/+$/, "");
    this.advice = options.advice;
    this.answerMs = options.answerMs ?? ANSWER_MS;
    this.#options = options;
  }

  /** The answer's JSON, or undefined for a 204. */
  async call<Answer>(to: Route, how?: Call): Promise<Answer> {
    return (await this.exchange<Answer>(to, how)).answer;
  }

  async exchange<Answer>(to: Route, how: Call = {}): Promise<{ status: number; answer: Answer }> {
    const { head, chunks } = await this.#open(to, how, this.answerMs);
    const answer = tryParse(await joined(chunks));
    const isEmpty = head.status === 204 && !how.has;
    const isOurs = how.has ? how.has in Object(answer) : !to.startsWith("DELETE") && answer !== undefined;
    if (!isEmpty && !isOurs) throw foreign(this, head);
    this.hasAnswered = true;
    return { status: head.status, answer };
  }

  /** The lines of JSON Lines as they arrive. It throws if the stream breaks off. */
  async *lines(to: Route, how?: Call): AsyncGenerator<string> {
    let rest = "";
    for await (const text of this.#stream(to, how, "application/x-ndjson", 0)) {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  }

  /** The same for server-sent events, in batches as they arrive. The first is empty, and a 204 has none. */
  async *events(to: Route, how?: Call): AsyncGenerator<EventSourceMessage[]> {
    const arrived: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (event) => arrived.push(event) });
    for await (const text of this.#stream(to, how, "text/event-stream", EVENT_SILENCE_MS)) {
      parser.feed(text);
      yield arrived.splice(0);
    }
  }

  async *#stream(to: Route, how: Call | undefined, contentType: string, silenceMs: number) {
    const { head, chunks, leave } = await this.#open(to, how, silenceMs);
    if (head.status !== 204 && !head.headers.get("content-type")?.startsWith(contentType)) {
      leave();
      throw foreign(this, head);
    }
    this.hasAnswered = true;
    if (head.status === 204) return;
    yield* chunks;
  }

  #headers({ headers, body, token = this.#options.apiKey }: Call) {
    const given = Object.entries({
      ...this.#options.headers,
      ...headers,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
    }).flatMap(([name, value]) => (value ? [[name.toLowerCase(), value]] : []));
    return Object.fromEntries(given);
  }

  /** `silenceMs` is the longest pause within the answer. With 0, any. */
  async #open(to: Route, how: Call = {}, silenceMs: number) {
    const { query = {}, body, answerMs = this.answerMs, signal } = how;
    const { fetch: send = fetch } = this.#options;
    const [method = "", path = ""] = to.split(" ");
    signal?.throwIfAborted();
    const aborter = new AbortController();
    const leave = () => aborter.abort(signal?.reason);
    const within = async <Result>(ms: number, step: () => Promise<Result>) => {
      const timer = ms > 0 ? setTimeout(() => aborter.abort(timedOut(this, ms)), ms) : undefined;
      signal?.addEventListener("abort", leave);
      try {
        signal?.throwIfAborted();
        return await step();
      } catch (error) {
        signal?.throwIfAborted();
        throw aborter.signal.aborted ? aborter.signal.reason : unreachable(this, error, this.hasAnswered);
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", leave);
      }
    };
    // A redirect that is followed would turn a POST into a GET, and a submission into a list.
    const init = {
      method,
      headers: this.#headers(how),
      body: JSON.stringify(body),
      redirect: "manual" as const,
    };
    const url = this.url + withQuery(path, query);
    const head = await within(answerMs, () => send(url, { ...init, signal: aborter.signal }));

    async function* read(pauseMs: number) {
      const reader = head.body?.getReader();
      const utf8 = new TextDecoder();
      let isDone = false;
      try {
        yield "";
        while (reader && !isDone) {
          const { done, value } = await within(pauseMs, () => reader.read());
          isDone = done;
          if (value) yield utf8.decode(value, { stream: true });
        }
      } finally {
        // The caller has stopped reading.
        if (reader && !isDone) leave();
      }
    }

    if (head.status >= 200 && head.status < 300) return { head, chunks: read(silenceMs), leave };
    const error = served(this, head, await joined(read(this.answerMs)));
    this.hasAnswered ||= error !== undefined;
    throw error ?? foreign(this, head);
  }
}

async function joined(chunks: AsyncIterable<string>) {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}
