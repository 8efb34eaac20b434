import { text as readText } from "node:stream/consumers";
import { type ErrorCode, messageOf, RunleaseError } from "@runlease/core/run/errors.js";
import type { Dispatcher } from "undici";

/** "METHOD /path". Write it with `route`, which escapes the ids. */
export type Route = string;

export interface Call {
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  headers?: Record<string, string | undefined>;
  /** How long the producer may take to answer. With 0, any time. */
  answerMs?: number;
}

/** For an answer's first byte. A long poll asks for less. */
const ANSWER_MS = 60_000;

const KEY_HINT = " The command takes its key from RUNLEASE_API_KEY.";

export const route = (parts: TemplateStringsArray, ...ids: string[]): Route =>
  String.raw({ raw: parts }, ...ids.map((id) => encodeURIComponent(id.toWellFormed())));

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
  readonly #origin: string;
  readonly #apiKey: string | undefined;

  constructor({ url, apiKey }: { url: string; apiKey?: string }) {
    const { origin, pathname } = new URL(url);
    this.url = origin + pathname.replace(/\/+$/, "");
    this.#origin = origin;
    this.#apiKey = apiKey;
  }

  /** The answer's JSON, or undefined for a 204. */
  async call<Answer>(to: Route, how?: Call): Promise<Answer> {
    return (await this.exchange<Answer>(to, how)).answer;
  }

  async exchange<Answer>(to: Route, how?: Call): Promise<{ status: number; answer: Answer }> {
    const { statusCode: status, body } = await this.#open(to, how, ANSWER_MS);
    const answer = tryParse(await readText(body).catch((error) => this.#lost(error)));
    if (answer === undefined && status !== 204) throw this.#foreign(status);
    return { status, answer };
  }

  /** A streamed answer's text as it arrives. It throws if the stream breaks off. */
  async *stream(to: Route, how?: Call): AsyncGenerator<string> {
    const { body } = await this.#open(to, how, 0);
    const utf8 = new TextDecoder();
    try {
      for await (const bytes of body) yield utf8.decode(bytes, { stream: true });
    } catch (error) {
      this.#lost(error);
    }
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

  async #open(to: Route, { query = {}, body, headers, answerMs }: Call = {}, bodyTimeout: number) {
    // Not fetch, which refuses some ports and ends a stream that is silent for five minutes.
    const { getGlobalDispatcher } = await import("undici");
    const [method, path] = to.split(" ");
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const response = await getGlobalDispatcher()
      .request({
        origin: this.#origin,
        // Not through URL, which would resolve an id such as "..".
        path: `${this.url.slice(this.#origin.length)}${path}${given.length > 0 ? `?${search}` : ""}`,
        method: method as Dispatcher.HttpMethod,
        body: body === undefined ? undefined : JSON.stringify(body),
        headers: {
          ...headers,
          authorization: this.#apiKey && `Bearer ${this.#apiKey}`,
          "content-type": body === undefined ? undefined : "application/json",
        },
        headersTimeout: answerMs ?? ANSWER_MS,
        bodyTimeout,
      })
      .catch((error) => this.#lost(error));
    const { statusCode: status } = response;
    if (status < 300) {
      this.hasAnswered = true;
      return response;
    }
    const { code, message } = tryParse(await readText(response.body).catch(() => ""))?.error ?? {};
    if (typeof code !== "string" || typeof message !== "string") throw this.#foreign(status);
    this.hasAnswered = true;
    throw new RunleaseError(code as ErrorCode, message + (status === 401 ? KEY_HINT : ""), { status });
  }

  #lost(cause: unknown): never {
    const why = (cause as NodeJS.ErrnoException).code ?? messageOf(cause);
    const message = this.hasAnswered
      ? `The connection to the producer at ${this.url} was lost (${why}).`
      : `Cannot reach the producer at ${this.url} (${why}). Start "runlease dev" or "runlease serve", or set RUNLEASE_URL.`;
    throw new RunleaseError("UNAVAILABLE", message, { cause });
  }

  /** An answer from something else, such as a proxy in front of the producer. */
  #foreign(status: number) {
    const code = status === 429 ? "LIMIT_REACHED" : status >= 500 ? "UNAVAILABLE" : "NOT_FOUND";
    const message = `${this.url} answered HTTP ${status}, and not as a runlease producer does. Check RUNLEASE_URL and any proxy.`;
    return new RunleaseError(code, message, { status });
  }
}
