import { route } from "@runlease/client";
import type { ApiKey, NewApiKey } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand, addJsonCommand } from "../command.js";
import { ago, table } from "../table.js";
import { commaList } from "../values.js";

const keyTable = ({ keys }: { keys: ApiKey[] }) =>
  table(
    keys,
    {
      ID: (key) => key.id,
      CREATED: (key) => ago(key.createdAt),
      SCOPES: (key) => key.scopes.join(","),
      SPACES: (key) => key.spaces.join(","),
      AGENTS: (key) => key.agents?.join(",") ?? "*",
      EXPIRES: (key) => key.expiresAt,
      NAME: (key) => key.name,
    },
    "No keys.",
  );

export function addKeys(program: Command, cli: CliContext) {
  const create = "keys create billing --scopes read,submit --spaces acme";
  const keys = addCommand(program, "keys", "Make, list or revoke API keys", [
    create,
    "keys list",
    "keys delete ID",
  ]);

  addJsonCommand(keys, "create <name>", "Make a key, and print it this once", [create])
    .requiredOption(
      "--scopes <names>",
      "any of read, submit, approve, hooks, admin, with commas between",
      commaList,
    )
    .option("--spaces <names>", "the spaces that it reaches, with commas between (default: all)", commaList)
    .option("--agents <names>", "the only agents that it submits to and sees, with commas between", commaList)
    .option("--expires-at <time>", "when it stops working, such as 2030-01-31T09:00:00Z")
    .action(async (name: string, { json, ...reach }: JsonFlag) => {
      const made = await cli.api().call<NewApiKey>("POST /v1/keys", { body: { name, ...reach } });
      if (!json) cli.output.note(`Made ${made.id}. Keep the key now: it cannot be shown again.`);
      await cli.output.show({ json }, made, ({ key }) => key);
    });

  addJsonCommand(keys, "list", "List the keys, without their secrets", ["keys list"]).action(
    async (flags: JsonFlag) =>
      cli.output.show(flags, await cli.api().call<{ keys: ApiKey[] }>("GET /v1/keys"), keyTable),
  );

  addJsonCommand(keys, "delete <id>", "Revoke a key. It stops within five seconds", [
    "keys delete ID",
  ]).action(async (id: string, flags: JsonFlag) => {
    await cli.api().call(route`DELETE /v1/keys/${id}`);
    await cli.output.show(flags, { id }, () => `Revoked ${id}.`);
  });
}
