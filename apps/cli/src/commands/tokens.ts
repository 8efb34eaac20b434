import type { ChatToken } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand, addJsonCommand } from "../command.js";
import { jsonValue, wholeNumber } from "../values.js";

export function addTokens(program: Command, cli: CliContext) {
  const create = "tokens create --agent support --session-id ticket-42 --user-id u-7";
  const tokens = addCommand(program, "tokens", "Make a token for an end user's chat", [create]);

  addJsonCommand(tokens, "create", "Make a token, and print it this once", [create])
    .requiredOption("--agent <name>", "the agent that answers")
    .requiredOption("--session-id <id>", "the one conversation that it reaches")
    .option("--space <name>", "the conversation's space")
    .option("--user-id <id>", "whose conversation it is")
    .option(
      "--context <json>",
      "an object for the tools, which the model and the end user never see",
      jsonValue,
    )
    .option("--ttl-ms <ms>", "how long it lasts (default: an hour)", wholeNumber(1))
    .option("--max-messages <count>", "how many messages it can send (default: 100)", wholeNumber(0))
    .action(async ({ json, ...body }: JsonFlag) => {
      const made = await cli.api().call<ChatToken>("POST /v1/tokens", { body });
      if (!json) cli.output.note(`It works on the chat routes until ${made.expiresAt}.`);
      await cli.output.show({ json }, made, ({ token }) => token);
    });
}
