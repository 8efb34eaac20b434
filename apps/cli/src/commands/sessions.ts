import type { SessionPage } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand, addJsonCommand } from "../command.js";
import { noteNextPage } from "../pages.js";
import { ago, table } from "../table.js";
import { wholeNumber } from "../values.js";

const sessionTable = ({ sessions, nextCursor }: SessionPage) =>
  table(
    sessions,
    {
      SESSION: (each) => each.sessionId,
      USED: (each) => ago(each.updatedAt),
      RUNS: (each) => each.runs,
      LIVE: (each) => each.liveRuns,
      AGENT: (each) => each.agent,
      USER: (each) => each.userId,
      LATEST: ({ task }) => task && shorten(task, 50),
    },
    nextCursor ? "No conversations on this page." : "No conversations.",
  );

export function addSessions(program: Command, cli: CliContext) {
  const examples = ["sessions list", "sessions list --space acme --user-id u-7"];
  const sessions = addCommand(program, "sessions", "List conversations", examples);

  addJsonCommand(sessions, "list", "List a space's conversations, the most recently used first", examples)
    .option("--space <name>", "the space (default: default)")
    .option("--user-id <id>", "only those that this end user has spoken in")
    .option("--limit <count>", "conversations on a page (default: 50)", wholeNumber(1, 100))
    .option("--cursor <cursor>", "where the page starts, as the one before it says")
    .action(async ({ json, ...query }: JsonFlag) => {
      const page = await cli.api().call<SessionPage>("GET /v1/sessions", { query });
      await cli.output.show({ json }, page, sessionTable);
      if (!json) noteNextPage(cli, page);
    });
}
