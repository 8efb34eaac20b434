import type { Call, Query } from "@runlease/client";
import { Api, withQuery } from "@runlease/client";
import { RunleaseError } from "@runlease/contract";

const STORED_KEY = "runlease.key";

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

/** A blank field of a form is no filter. */
export const withFilters = (path: string, query: Query) =>
  withQuery(path, Object.fromEntries(Object.entries(query).filter(([, value]) => value !== "")));

/** Relative to the page, so that the inspector works behind a proxy that adds a path prefix. */
export const apiWith = (key: string | null) =>
  new Api({ url: new URL(".", location.href).href, apiKey: key ?? undefined });

function explained(error: unknown): never {
  if (error instanceof RunleaseError && error.status === 401) keyEvents.dispatchEvent(new Event("refused"));
  if (!(error instanceof RunleaseError) || !["unreachable", "timeout"].includes(error.reason ?? ""))
    throw error;
  throw new RunleaseError(
    error.code,
    "The producer does not answer. Check that it is running, and your connection.",
  );
}

export const send = <Data>(method: string, url: string, call?: Call) =>
  apiWith(storedKey()).exchange<Data>(`${method} /${url}`, call).catch(explained);

export const json = async <Data>(url: string, call?: Call) => (await send<Data>("GET", url, call)).answer;
export const post = async <Data>(url: string, body?: unknown) =>
  (await send<Data>("POST", url, { body })).answer;

export async function* stream(url: string, call: Call) {
  try {
    yield* apiWith(storedKey()).events(`GET /${url}`, call);
  } catch (error) {
    explained(error);
  }
}
