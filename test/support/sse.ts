import { createParser } from "eventsource-parser";
import type { HttpApi } from "./http-api.js";

/** Reads a run's SSE stream. `events` fills as they come, and `ended` gives them all. */
export async function watch(http: HttpApi, runRef: string, lastEventId?: string) {
  const headers = lastEventId ? { "last-event-id": lastEventId } : undefined;
  const { body, statusCode } = await http.open(`GET /v1/runs/${runRef}/stream`, { headers });
  const events: { event?: string; id?: string; data: any }[] = [];
  const parser = createParser({ onEvent: (each) => events.push({ ...each, data: JSON.parse(each.data) }) });
  const read = async () => {
    const decoder = new TextDecoder();
    for await (const bytes of body) parser.feed(decoder.decode(bytes, { stream: true }));
    return events;
  };
  return { statusCode, events, ended: read() };
}

/** What a reader shows of the unfinished turn. */
export const draft = (events: { event?: string; data: any }[]) =>
  events.reduce((text, { event, data }) => {
    if (event === "delta") return text + data.text;
    return event === "state" ? text : "";
  }, "");
