import * as client from "@runlease/client";
import type { RunEvent, RunRecord, StreamEvent } from "@runlease/contract";
import type { CliContext } from "./command.js";
import { Patience, sparingly } from "./patience.js";

const following = (
  { api, output }: CliContext,
  patience = new Patience(
    api(),
    sparingly((text) => output.note(text)),
  ),
) => ({ api: api(), patience });

/** The terminal record, across lost connections. */
export const waitForRun = (cli: CliContext, runRef: string, patience?: Patience) =>
  client.waitForRun(following(cli, patience), runRef);

/** Gives each event line once, across lost connections, and returns the Terminal's exit status. */
export async function followEvents(cli: CliContext, runRef: string, onLine: (line: string) => unknown) {
  let status = 1;
  for await (const line of client.eventLines(following(cli), runRef, true)) {
    await onLine(line);
    const event: RunEvent = JSON.parse(line);
    if (event.kind === "Terminal") status = event.exit_status;
  }
  return status;
}

/** Gives the run's stream, across lost connections, and returns the terminal record. */
export async function followStream(cli: CliContext, runRef: string, onEvent: (event: StreamEvent) => void) {
  let run: RunRecord | undefined;
  for await (const item of client.runStream(following(cli), runRef)) {
    onEvent(item);
    if (item.event === "state") run = item.data;
  }
  return run ?? waitForRun(cli, runRef);
}
