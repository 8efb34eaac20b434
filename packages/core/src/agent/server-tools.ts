import type { Block, Label, ServerTool } from "@runlease/contract";
import { isServerResult } from "@runlease/contract";
import { fits, joinLabels } from "../confidentiality/labels.js";
import type { Activation } from "./activation.js";

/** Those that the run may still use. */
export const offeredServerTools = ({ setup, state }: Pick<Activation, "setup" | "state">): ServerTool[] =>
  setup.serverTools?.filter(({ name }) => !state.withdrawn?.includes(name)) ?? [];

const labelOf = (tools: ServerTool[]) => joinLabels(...tools.map(({ label = [] }) => label));

/** Of what a reply's server tools brought in. One can call another, so it has the labels of all that were offered. */
export function broughtInLabel(agent: Activation, content: Block[]): Label | undefined {
  const label =
    agent.setup.serverTools && content.some(isServerResult) ? labelOf(offeredServerTools(agent)) : [];
  return label.length > 0 ? label : undefined;
}

/**
 * A server tool runs inside the model's call, where nothing can be screened. So it is withdrawn before the call,
 * if what the run has seen may not leave by it, or if what it brings in would not fit the run's ceilings.
 */
export async function withdrawServerTools(agent: Activation): Promise<void> {
  const offered = offeredServerTools(agent);
  const admitted: ServerTool[] = [];
  for (const tool of offered) if (await agent.admits(tool.label ?? [])) admitted.push(tool);
  // Within one call, what any of them brings in can go out by any other.
  const seen = joinLabels(agent.state.label, labelOf(admitted));
  const mayLeaveBy = ({ label = [], maxConfidentiality = [] }: ServerTool) =>
    fits(seen, [...maxConfidentiality, ...label]);
  const withdraws = offered
    .filter((tool) => !admitted.includes(tool) || !mayLeaveBy(tool))
    .map(({ name }) => name);
  if (withdraws.length === 0) return;
  const message = `The run's confidentiality rules out these server tools, so they are not offered: ${withdraws.join(", ")}.`;
  agent.journal.append({
    type: "fault",
    cause: "server_tools_withdrawn",
    message,
    withdraws,
    thread: agent.newThread,
  });
}
