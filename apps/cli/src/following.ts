import { route } from "@runlease/client";
import type { RunEvent, RunRecord, StreamEvent } from "@runlease/contract";
import { isTerminal, RunleaseError } from "@runlease/contract";
import type { EventSourceMessage } from "eventsource-parser";
import { createParser } from "eventsource-parser";
import type { CliContext } from "./command.js";
import { Patience, sparingly } from "./patience.js";

/** Under the time after which proxies tend to close a silent connection. */
const POLL_SECONDS = 25;

const endedEarly = () => new RunleaseError("UNAVAILABLE", "The stream ended before the run did.");

const patienceOf = ({ api, output }: CliContext) =>
  new Patience(
    api(),
    sparingly((text) => output.note(text)),
  );

/** The terminal record, across lost connections. */
export async function waitForRun(cli: CliContext, runRef: string, patience = patienceOf(cli)) {
  const poll = () =>
    cli.api().call<RunRecord>(route`GET /v1/runs/${runRef}`, { query: { wait: POLL_SECONDS } });
  for (;;) {
    const run = await patience.call(poll);
    if (isTerminal(run.state)) return run;
    patience.progressed();
  }
}

/** Gives each event line once, across lost connections, and returns the Terminal's exit status. */
export async function followEvents(
  cli: CliContext,
  runRef: string,
  onLine: (line: string) => unknown,
): Promise<number> {
  const patience = patienceOf(cli);
  let given = 0;
  return patience.call(async () => {
    let read = 0;
    for await (const line of cli
      .api()
      .lines(route`GET /v1/runs/${runRef}/events`, { query: { follow: true } })) {
      patience.progressed();
      if (++read <= given) continue;
      given++;
      await onLine(line);
      const event: RunEvent = JSON.parse(line);
      if (event.kind === "Terminal") return event.exit_status;
    }
    throw endedEarly();
  });
}

/** Gives the run's stream, across lost connections, and returns the terminal record. */
export async function followStream(cli: CliContext, runRef: string, onEvent: (event: StreamEvent) => void) {
  const patience = patienceOf(cli);
  let lastId: string | undefined;
  return patience.call(async () => {
    const arrived: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => arrived.push(message) });
    const headers = { "last-event-id": lastId };
    for await (const text of cli.api().stream(route`GET /v1/runs/${runRef}/stream`, { headers })) {
      patience.progressed();
      parser.feed(text);
      for (const message of arrived.splice(0)) {
        lastId = message.id ?? lastId;
        const item = { ...message, data: JSON.parse(message.data) } as StreamEvent;
        onEvent(item);
        if (item.event === "state" && isTerminal(item.data.state)) return item.data;
      }
    }
    throw endedEarly();
  });
}
