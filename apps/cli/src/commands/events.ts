import { route } from "@runlease/client";
import type { RunEvent } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand } from "../command.js";
import { followEvents } from "../following.js";
import { cellText } from "../table.js";

function summary(event: RunEvent): string {
  switch (event.kind) {
    case "Route":
      return event.accepted ? event.protocol : `${event.protocol}, which no worker can run`;
    case "Turn":
      return `${event.turn}: ${event.model}, ${event.turn_stop}`;
    case "ToolCall":
      return `${event.name} ${event.arguments}`;
    case "Usage":
      return `${event.input_tokens ?? "?"} tokens in, ${event.output_tokens ?? "?"} out${event.final_usage ? "" : " (interrupted)"}`;
    case "Approval":
      return event.actions.join(", ");
    case "Session":
      return (
        event.projection_error ??
        `a sub-agent ${event.is_error ? "failed" : "completed"} at turn ${event.turns}`
      );
    case "Terminal":
      return `${event.stop_reason ?? event.error} (exit status ${event.exit_status})`;
  }
}

function readable(line: string) {
  const event: RunEvent = JSON.parse(line);
  return `${event.kind.padEnd("ToolCall".length)}  ${cellText(summary(event))}`;
}

export function addEvents(program: Command, cli: CliContext) {
  addCommand(program, "events <run>", "Show a run's turns, tool calls and usage", [
    "events RUN",
    "events RUN --follow --json",
  ])
    .option("--follow", "go on until the run ends, and exit with its status")
    .option("--json", "print the event lines as the API gives them")
    .action(async (runRef: string, { follow, json }: JsonFlag & { follow?: boolean }) => {
      const print = (line: string) => cli.output.print(json ? line : readable(line));
      if (follow) return cli.setExitStatus(await followEvents(cli, runRef, print));
      for await (const line of cli.api().lines(route`GET /v1/runs/${runRef}/events`)) await print(line);
    });
}
