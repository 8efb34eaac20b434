import type { ErrorCode } from "@runlease/contract";
import { messageOf, RunleaseError } from "@runlease/contract";
import type { Query } from "./urls.js";
import { withQuery } from "./urls.js";

/** "METHOD /path". Write it with `route`, which escapes the ids. */
export type Route = string;

export interface Call {
  query?: Query;
  body?: unknown;
  headers?: Record<string, string | undefined>;
  /** How long the producer may take to answer. With 0, any time. */
  answerMs?: number;
  signal?: AbortSignal;
}

/** As much of `fetch` as is used. */
export type Fetch = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: string; signal: AbortSignal },
) => Promise<Pick<Response, "status" | "body">>;

export interface ApiOptions {
  url: string;
  apiKey?: string;
  fetch?: Fetch;
  /** What to tell a person, in the terms of the program that they are using. */
  advice?: Partial<Record<"unreachable" | "unauthorized" | "foreign", string>>;
}

/** For an answer's first byte. A long poll asks for less. */
const ANSWER_MS = 60_000;

function tryParse(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The producer's HTTP API. Every failure is a RunleaseError, and one that may pass is UNAVAILABLE. */
export class Api {
  /** Without a password or a trailing slash. */
  readonly url: string;
  /** Tells a producer that has gone away from an address that was never right. */
  hasAnswered = false;
  readonly #options: ApiOptions;

  constructor(options: ApiOptions) {
    const { origin, pathname } = new URL(options.url);
    this.url = origin + pathname.replace(/\/+$/, "");
    this.#options = options;
  }

  /** The answer's JSON, or undefined for a 204. */
  async call<Answer>(to: Route, how?: Call): Promise<Answer> {
    return (await this.exchange<Answer>(to, how)).answer;
  }

  async exchange<Answer>(to: Route, how?: Call): Promise<{ status: number; answer: Answer }> {
    const { status, chunks } = await this.#open(to, how, ANSWER_MS);
    const answer = tryParse(await joined(chunks));
    if (answer === undefined && status !== 204) throw this.#foreign(status);
    return { status, answer };
  }

  /** A streamed answer's text as it arrives. It throws if the stream breaks off. */
  async *stream(to: Route, how?: Call): AsyncGenerator<string> {
    yield* (await this.#open(to, how, 0)).chunks;
  }

  async *lines(to: Route, how?: Call): AsyncGenerator<string> {
    let rest = "";
    for await (const text of this.stream(to, how)) {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  }

  /** `silenceMs` is the longest pause within the answer. With 0, any. */
  async #open(
    to: Route,
    { query = {}, body, headers, answerMs = ANSWER_MS, signal }: Call = {},
    silenceMs: number,
  ) {
    const { apiKey, advice, fetch: send = fetch } = this.#options;
    const [method = "", path = ""] = to.split(" ");
    const given = Object.entries({
      ...headers,
      authorization: apiKey && `Bearer ${apiKey}`,
      "content-type": body === undefined ? undefined : "application/json",
    }).filter((header): header is [string, string] => Boolean(header[1]));
    const aborter = new AbortController();
    const within = <Result>(ms: number, step: Promise<Result>) => {
      const timer =
        ms > 0 ? setTimeout(() => aborter.abort(new Error(`no answer in ${ms} ms`)), ms) : undefined;
      return step.catch((error) => this.#lost(error)).finally(() => clearTimeout(timer));
    };
    const init = {
      method,
      headers: Object.fromEntries(given),
      body: JSON.stringify(body),
      signal: signal ? AbortSignal.any([signal, aborter.signal]) : aborter.signal,
    };
    const { status, body: stream } = await within(answerMs, send(this.url + withQuery(path, query), init));

    async function* read() {
      const reader = stream?.getReader();
      const utf8 = new TextDecoder();
      let isDone = false;
      try {
        while (reader && !isDone) {
          const { done, value } = await within(silenceMs, reader.read());
          isDone = done;
          if (value) yield utf8.decode(value, { stream: true });
        }
      } finally {
        // The caller has stopped reading.
        if (reader && !isDone) aborter.abort();
      }
    }

    if (status >= 300) {
      const { code, message } = tryParse(await joined(read()))?.error ?? {};
      if (typeof code !== "string" || typeof message !== "string") throw this.#foreign(status);
      this.hasAnswered = true;
      throw new RunleaseError(code as ErrorCode, sentences(message, status === 401 && advice?.unauthorized), {
        status,
      });
    }
    this.hasAnswered = true;
    return { status, chunks: read() };
  }

  #lost(cause: unknown): never {
    const why = typeof Object(cause).code === "string" ? Object(cause).code : messageOf(cause);
    const message = this.hasAnswered
      ? `The connection to the producer at ${this.url} was lost (${why}).`
      : sentences(`Cannot reach the producer at ${this.url} (${why}).`, this.#options.advice?.unreachable);
    throw new RunleaseError("UNAVAILABLE", message, { cause });
  }

  /** An answer from something else, such as a proxy in front of the producer. */
  #foreign(status: number) {
    const code = status === 429 ? "LIMIT_REACHED" : status >= 500 ? "UNAVAILABLE" : "NOT_FOUND";
    const message = `${this.url} answered HTTP ${status}, and not as a runlease producer does.`;
    return new RunleaseError(code, sentences(message, this.#options.advice?.foreign), { status });
  }
}

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");

async function joined(chunks: AsyncIterable<string>) {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}
