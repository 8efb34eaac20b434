import type { RunOptions } from "@runlease/contract";

/** An agent's options over its worker's. Its server tools and its provider's fields add to the worker's. */
export function joinOptions(worker: RunOptions, agent: RunOptions | undefined): RunOptions {
  if (!agent) return worker;
  const serverTools = [...(worker.serverTools ?? []), ...(agent.serverTools ?? [])];
  const betas = [...new Set([worker, agent].flatMap(({ providerOptions }) => providerOptions?.betas ?? []))];
  return {
    ...worker,
    ...agent,
    serverTools: [...new Map(serverTools.map((tool) => [tool.name, tool])).values()],
    providerOptions: { ...worker.providerOptions, ...agent.providerOptions, betas },
  };
}
