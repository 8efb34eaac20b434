import { route } from "@runlease/client";
import type { Erasure } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand, addJsonCommand } from "../command.js";
import { details } from "../table.js";

function erasureText({ space, ...counts }: Erasure) {
  if (!Object.values(counts).some(Boolean))
    return `The space "${space}" holds nothing of this user. For another, add --space.`;
  return details({
    "Erased from": space,
    Runs: `${counts.runs} (${counts.archivedRuns} in the archive)`,
    Conversations: counts.sessions,
    "Taken out of shared ones": counts.sharedSessions || undefined,
    Tokens: counts.tokens,
    Callbacks: counts.callbacks,
  });
}

export function addUsers(program: Command, cli: CliContext) {
  const examples = ["users delete u-7 --space acme"];
  const users = addCommand(program, "users", "Erase an end user", examples);

  addJsonCommand(users, "delete <userId>", "Cancel and erase all of theirs, for good", examples)
    .option("--space <name>", "the one space to erase them from (default: default)")
    .action(async (userId: string, flags: JsonFlag & { space?: string }) => {
      const how = { query: { space: flags.space }, has: "runs", answerMs: 0 };
      const erasure = await cli.api().call<Erasure>(route`DELETE /v1/users/${userId}`, how);
      await cli.output.show(flags, erasure, erasureText);
    });
}
