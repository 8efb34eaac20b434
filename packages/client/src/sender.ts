import { invalid, RunleaseError, toPlainJson } from "@runlease/contract";
import type { ApiOptions, Call, Route } from "./api.js";
import { Api } from "./api.js";
import type { Following } from "./following.js";
import type { RetryRule } from "./retries.js";
import { persist, Retries } from "./retries.js";

export interface HttpClientOptions extends Pick<ApiOptions, "fetch"> {
  /** The producer's address, with any path that a proxy serves it under. */
  url: string | URL;
  apiKey?: string;
  /** Sent with every request, as for a gateway in front of the producer. */
  headers?: Record<string, string>;
  /** Further tries of a call that is safe to repeat. Default 3. */
  maxRetries?: number;
  /** How long one try waits for its answer. Default 60,000. With 0, any time. */
  timeoutMs?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
}

type How = Omit<Call, "query" | "signal"> & { query?: object; isSafe?: boolean };

const ADVICE = {
  unreachable: "Check the url, and that it is running.",
  foreign: "Check the url and any proxy.",
};

/** A value that no header can hold would otherwise read as a lost connection, and be quoted in the error. */
function headerText(name: string, value: unknown): string | undefined {
  if (value === undefined || (typeof value === "string" && /^[ -~]*$/.test(value.trim())))
    return value?.trim();
  throw invalid(`${name}: must be one line of ASCII.`);
}

function checked(options: HttpClientOptions): ApiOptions {
  const {
    url,
    apiKey,
    headers = {},
    fetch,
    maxRetries = 0,
    timeoutMs,
    ...rest
  } = Object(options) as HttpClientOptions;
  if (!/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/i.test(String(url).trim()) || !URL.canParse(String(url))) {
    throw invalid(
      'url: must be the producer\'s address, such as "http://127.0.0.1:7420", with no password or query. For Redis, import createClient from "runlease".',
    );
  }
  const [unknown] = Object.keys(rest);
  if (unknown)
    throw invalid(
      `There is no option "${unknown}". Use url, apiKey, headers, fetch, maxRetries or timeoutMs.`,
    );
  for (const [name, value] of Object.entries({ maxRetries, timeoutMs: timeoutMs ?? 0 }))
    if (!Number.isInteger(value) || value < 0 || value > 2 ** 30)
      throw invalid(`${name}: must be a whole number, 0 or more.`);
  for (const [name, value] of Object.entries(headers)) headerText(`headers.${name}`, value);
  return {
    url: String(url),
    apiKey: headerText("apiKey", apiKey),
    headers,
    fetch,
    answerMs: timeoutMs,
    advice: ADVICE,
  };
}

/** URL parsers resolve such a segment, so the call would reach another route. */
export function checkIds(...ids: string[]): void {
  const bad = ids.find((id) => /^\.{0,2}$/.test(id));
  if (bad !== undefined) throw invalid(`The id ${JSON.stringify(bad)} cannot be part of a URL.`);
}

/** Sends a client's calls, each with its retries, and ends them all when the client closes. */
export class Sender {
  readonly #api: Api;
  readonly #maxRetries: number;
  readonly #open = new Set<AbortController>();
  #closed: RunleaseError | undefined;

  constructor(options: HttpClientOptions) {
    this.#api = new Api(checked(options));
    this.#maxRetries = options.maxRetries ?? 3;
  }

  /** Only a POST has to say whether it is safe to repeat. */
  call<Answer>(to: Route, how: How, options?: CallOptions): Promise<Answer> {
    const { isSafe = !to.startsWith("POST") } = how;
    return this.#with({ isSafe }, options, async ({ api, patience, signal }) => {
      const call = { ...this.prepare(to, how), signal };
      return persist(patience, () => api.call<Answer>(to, call)).catch((error) => {
        // The try whose answer was lost has deleted it.
        const isGone = to.startsWith("DELETE") && patience.mayHaveActed && error?.code === "NOT_FOUND";
        if (isGone && !error.reason) return undefined as Answer;
        throw error;
      });
    });
  }

  /** Refuses what JSON or a URL would change. */
  prepare(to: Route, { body, query, token, ...rest }: How): Call {
    checkIds(...to.split("/").slice(1));
    const plain = body === undefined ? body : toPlainJson(body);
    return {
      ...rest,
      body: plain,
      query: query && Object(toPlainJson(query)),
      token: headerText("token", token),
    };
  }

  /** For a wait, which outlasts an outage until `endMs` if the producer has ever answered. */
  wait<Answer>(
    options: CallOptions | undefined,
    endMs: number,
    use: (following: Following) => Promise<Answer>,
  ) {
    const outlasts = () => this.#api.hasAnswered && Date.now() < endMs;
    return this.#with({ isSafe: true, outlasts, endMs }, options, use);
  }

  /** The same for a stream. A signal ends it quietly. */
  async *follow<Item>(
    options: CallOptions | undefined,
    use: (following: Following) => AsyncIterable<Item>,
    outlasts = () => this.#api.hasAnswered,
  ): AsyncGenerator<Item> {
    const { following, end } = this.#begin({ isSafe: true, outlasts }, options);
    try {
      for await (const item of use(following)) {
        following.signal.throwIfAborted();
        yield item;
      }
    } catch (error) {
      if (!options?.signal?.aborted) throw error;
    } finally {
      end();
    }
  }

  close(): void {
    this.#closed ??= new RunleaseError("UNAVAILABLE", "This client is closed. Make a new one.");
    for (const aborter of this.#open) aborter.abort(this.#closed);
  }

  async #with<Answer>(
    rule: Pick<RetryRule, "isSafe" | "outlasts" | "endMs">,
    options: CallOptions | undefined,
    use: (following: Following & { patience: Retries }) => Promise<Answer>,
  ) {
    const { following, end } = this.#begin(rule, options);
    try {
      return await use(following);
    } finally {
      end();
    }
  }

  #begin(rule: Pick<RetryRule, "isSafe" | "outlasts" | "endMs">, { signal: given }: CallOptions = {}) {
    if (this.#closed) throw this.#closed;
    // Not AbortSignal.any, which some edge runtimes lack.
    const aborter = new AbortController();
    const { signal } = aborter;
    const abort = () => aborter.abort(given?.reason);
    if (given?.aborted) abort();
    given?.addEventListener("abort", abort);
    this.#open.add(aborter);
    const patience = new Retries({ ...rule, maxRetries: this.#maxRetries, signal });
    const end = () => {
      given?.removeEventListener("abort", abort);
      this.#open.delete(aborter);
    };
    return { following: { api: this.#api, patience, signal }, end };
  }
}
