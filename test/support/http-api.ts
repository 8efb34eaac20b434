import type { ProducerOptions } from "@runlease/producer";
import { createProducer } from "@runlease/producer";
import { pino } from "pino";
import type { Dispatcher } from "undici";
import { request } from "undici";
import { onCleanup } from "./cleanup.js";

type Call = {
  key?: string;
  headers?: Record<string, string>;
  json?: unknown;
  body?: Dispatcher.DispatchOptions["body"];
};

/** A producer in this process, and a way to call it. `call` takes "METHOD /path". */
export async function startHttpApi(options: ProducerOptions) {
  const logs: string[] = [];
  const log = pino({ level: "debug" }, { write: (line) => logs.push(line) });
  const producer = await createProducer({ port: 0, log, ...options });
  onCleanup(producer.close);

  /** The response, with its body unread. */
  function open(route: string, { key = options.adminKey, headers, json, body }: Call = {}) {
    const [method, path] = route.split(" ");
    return request(producer.url + path, {
      method,
      body: json === undefined ? body : JSON.stringify(json),
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...((json !== undefined || body !== undefined) && { "content-type": "application/json" }),
        ...headers,
      },
    });
  }

  async function call(route: string, how?: Call) {
    const { statusCode: status, headers, body } = await open(route, how);
    const text = await body.text();
    const isJson = text && String(headers["content-type"]).startsWith("application/json");
    return { status, headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  async function openStreams() {
    const lines = (await call("GET /metrics")).text.matchAll(/^runlease_http_open_streams\S* (\S+)$/gm);
    return [...lines].reduce((sum, [, count]) => sum + Number(count), 0);
  }

  const submit = async (json: object) => (await call("POST /v1/runs", { json })).body.runRef as string;
  return { ...producer, logs, open, call, submit, openStreams };
}

export type HttpApi = Awaited<ReturnType<typeof startHttpApi>>;
