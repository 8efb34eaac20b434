import { Readable } from "node:stream";
import type { Fetch } from "@runlease/client";
import { Api } from "@runlease/client";
import { proxySettings } from "@runlease/library/setup";
import type { Dispatcher } from "undici";

let outgoing: Dispatcher | undefined;

/** A producer on this machine is never behind a proxy, and a shell's HTTP_PROXY must not cut the command off from it. */
async function dispatcher(): Promise<Dispatcher> {
  const { Outgoing } = await import("@runlease/core/outgoing");
  const { noProxy, ...proxy } = proxySettings();
  outgoing ??= new Outgoing({
    ...proxy,
    noProxy: noProxy === "*" ? noProxy : `localhost,127.0.0.0/8,::1/128,${noProxy ?? ""}`,
  });
  return outgoing;
}

/** Node's fetch refuses some ports, resolves an id such as "..", and ends a stream that is silent for five minutes. */
const plainFetch: Fetch = async (url, { method, redirect, ...init }) => {
  const { origin } = new URL(url);
  const request = { origin, path: url.slice(origin.length), method: method as Dispatcher.HttpMethod };
  const { statusCode, headers, body } = await (await dispatcher()).request({
    ...request,
    ...init,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  const get = (name: string) => headers[name]?.toString() ?? null;
  return { status: statusCode, headers: { get }, body: Readable.toWeb(body) as Response["body"] };
};

const advice = {
  unreachable: 'Start "runlease dev" or "runlease serve", or set RUNLEASE_URL.',
  unauthorized: "The command takes its key from RUNLEASE_API_KEY.",
  foreign: "Check RUNLEASE_URL and any proxy.",
};

export const producerApi = (url: string, apiKey: string | undefined) =>
  new Api({ url, apiKey, fetch: plainFetch, advice });
