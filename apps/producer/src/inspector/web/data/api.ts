const STORED_KEY = "runlease.key";

/** An answer of the producer's, or with status 0 the lack of one. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Tells of "refused" when the producer no longer takes the key. */
export const keyEvents = new EventTarget();

export const storedKey = () => sessionStorage.getItem(STORED_KEY) ?? localStorage.getItem(STORED_KEY);

export function storeKey(key: string, outlastsTab: boolean) {
  (outlastsTab ? localStorage : sessionStorage).setItem(STORED_KEY, key);
}

export function forgetKey() {
  sessionStorage.removeItem(STORED_KEY);
  localStorage.removeItem(STORED_KEY);
}

export type Query = Record<string, string | number | undefined>;

/** A template tag for paths, which keeps each value within its own segment. */
export const path = (parts: TemplateStringsArray, ...values: string[]) =>
  String.raw(parts, ...values.map(encodeURIComponent));

export function withQuery(base: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length > 0
    ? `${base}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`
    : base;
}

interface Call {
  method?: "POST" | "PUT";
  body?: unknown;
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** One to try, in place of the stored one. */
  key?: string;
}

/** URLs are relative, so that the inspector works behind a proxy that adds a path prefix. */
export async function send(url: string, call: Call = {}): Promise<Response> {
  const { method, body, signal, key = storedKey() } = call;
  const headers = {
    ...call.headers,
    ...(key && { authorization: `Bearer ${key}` }),
    ...(body !== undefined && { "content-type": "application/json" }),
  };
  const response = await fetch(url, { method, signal, headers, body: JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, "The producer does not answer. Check that it is running, and your connection.");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => undefined);
  if (response.status === 401 && !call.key) keyEvents.dispatchEvent(new Event("refused"));
  throw new ApiError(response.status, answer?.error?.message ?? `The answer was HTTP ${response.status}.`);
}

export const json = async <Data>(url: string, call?: Call): Promise<Data> => (await send(url, call)).json();
export const post = <Data>(url: string, body?: unknown) => json<Data>(url, { method: "POST", body });
