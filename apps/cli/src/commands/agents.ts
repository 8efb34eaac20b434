import { route } from "@runlease/client";
import type { AgentDetails, AgentInfo } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand, addJsonCommand } from "../command.js";
import { ago, details, table } from "../table.js";

const agentTable = ({ agents }: { agents: AgentInfo[] }) =>
  table(
    agents,
    {
      AGENT: (agent) => agent.name,
      VERSION: (agent) => agent.version,
      WORKERS: (agent) => agent.workers,
      POOL: (agent) => agent.pool,
      DESCRIPTION: (agent) => shorten(agent.description ?? "", 80),
    },
    "No agents. A worker publishes those of its config when it starts.",
  );

function agentText(agent: AgentDetails) {
  const fields = details({
    Agent: agent.name,
    Description: agent.description,
    Task: agent.task ?? "none, so a request must bring one",
    Pool: agent.pool,
    Model: agent.model,
    Tools: agent.tools.join(", "),
    "Sub-agents": agent.subAgents.join(", "),
    Limits: Object.entries(agent.limits)
      .map((limit) => limit.join(" "))
      .join(", "),
    Inputs: JSON.stringify(agent.inputSchema),
    Result: JSON.stringify(agent.resultSchema),
  });
  const versions = table(
    agent.versions,
    {
      VERSION: ({ version }) => (version === agent.version ? `${version} (current)` : version),
      INTRODUCED: ({ introducedAt }) => ago(introducedAt),
      WORKERS: ({ workers }) => workers,
    },
    "",
  );
  return `${fields}\n\n${versions}`;
}

export function addAgents(program: Command, cli: CliContext) {
  const agents = addCommand(program, "agents", "List the agents that workers have published", [
    "agents",
    "agents get triage",
  ]);

  agents
    .command("list", { isDefault: true })
    .description("List them, each at its current version")
    .addHelpText("after", "\nExamples:\n  runlease agents list --json")
    .option("--json", "print the API's answer as JSON")
    .action(async (flags: JsonFlag) =>
      cli.output.show(flags, await cli.api().call<{ agents: AgentInfo[] }>("GET /v1/agents"), agentTable),
    );

  addJsonCommand(agents, "get <name>", "Show an agent's schemas and versions", ["agents get triage"]).action(
    async (name: string, flags: JsonFlag) =>
      cli.output.show(flags, await cli.api().call<AgentDetails>(route`GET /v1/agents/${name}`), agentText),
  );

  addCommand(agents, "delete <name>", "Forget an agent that no worker holds, and keep its runs", [
    "agents delete triage",
  ]).action(async (name: string) => {
    await cli.api().call(route`DELETE /v1/agents/${name}`);
    cli.output.note(`Deleted the agent "${name}".`);
  });
}
