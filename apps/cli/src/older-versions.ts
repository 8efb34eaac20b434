import { route } from "@runlease/client";
import type { AgentDetails, RunRecord } from "@runlease/contract";
import type { CliContext } from "./command.js";
/** An equal request finds its run whatever has been deployed since, which someone who has just changed a prompt must know. */
export async function noteOlderVersions(
  cli: CliContext,
  reused: Pick<RunRecord, "agent" | "agentVersion">[],
  note: (text: string) => void,
) {
  for (const name of new Set(reused.flatMap(({ agent }) => agent ?? []))) {
    // The agent may have been deleted, and the runs are good all the same.
    const current = await cli
      .api()
      .call<AgentDetails>(route`GET /v1/agents/${name}`)
      .catch(() => undefined);
    const older = reused.filter(
      ({ agent, agentVersion }) => agent === name && agentVersion !== current?.version,
    );
    if (!current || older.length === 0) continue;
    const versions = [...new Set(older.map(({ agentVersion }) => agentVersion))].join(", ");
    note(
      `Reused work ran on an older version of ${name} (${versions}). For new work on the current one, add --agent-version ${current.version}.`,
    );
  }
}
