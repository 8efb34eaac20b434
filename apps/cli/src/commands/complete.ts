import type { Completed } from "@runlease/contract";
import { invalid } from "@runlease/contract";
import type { Command } from "commander";
import { Option } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { readBytes } from "../files.js";
import { jsonValue } from "../values.js";

type Flags = JsonFlag & { result?: { value: unknown }; error?: string };

const MAX_TOKEN_BYTES = 1000;

export function addComplete(program: Command, cli: CliContext) {
  addJsonCommand(
    program,
    "complete <token>",
    "Give the outcome of a deferred tool call (- reads the token from stdin)",
    [`complete TOKEN --result '{"rows":1200}'`, 'complete - --error "The export failed" < token.txt'],
  )
    // Boxed, because commander turns null into "".
    .option("--result <json>", "what the tool returns", (text) => ({ value: jsonValue(text) }))
    .addOption(new Option("--error <text>", "why it failed, for the model").conflicts("result"))
    .action(async (given: string, { json, result, error }: Flags) => {
      const token =
        given === "-" ? new TextDecoder().decode(await readBytes(cli, given, MAX_TOKEN_BYTES)).trim() : given;
      if (!token) throw invalid(given === "-" ? "Standard input has no token." : "The token is empty.");
      const answer = await cli
        .api()
        .call<Completed>("POST /v1/completions", { body: { token, result: result?.value, error } });
      await cli.output.show({ json }, answer, ({ isRepeat }) =>
        isRepeat ? "It had this outcome already." : "Completed.",
      );
    });
}
