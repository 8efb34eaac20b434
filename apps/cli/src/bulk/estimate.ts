import { hash } from "node:crypto";
import { route } from "@runlease/client";
import type { AgentInfo, JsonObject, Lane, WorkerInfo } from "@runlease/contract";
import { counted, DEFAULT_MODEL, LANES, usdText } from "@runlease/contract";
import { costNanoUsd, findPrice, priceIn, toUsd } from "@runlease/core/agent";
import type { CliContext } from "../command.js";
import { details } from "../table.js";
import type { InputItem } from "./json-requests.js";

// Nothing is asked of a model, so what it will do has to be assumed.
const BYTES_PER_TOKEN = 4;
const OUTPUT_TOKENS = 300;
const TURNS_WITH_TOOLS = 3;
const TOOL_TOKENS = { definition: 150, result: 500 };
/** The default system prompt, and the words around the inputs. */
const FRAME_TOKENS = 75;

const ASSUMED = `This assumes ${BYTES_PER_TOKEN} bytes a token, ${OUTPUT_TOKENS} tokens of output a turn, one turn or with tools ${TURNS_WITH_TOOLS}, and no cache. For a better figure, submit the first rows: they are not paid for again.`;

export interface Estimate {
  rows: number;
  /** Equal rows are one run. */
  runs: number;
  refused: number;
  inputTokens: number;
  outputTokens: number;
  /** Without the runs of `unpricedModels`. */
  estimatedCostUsd: Record<Lane, number>;
  unpricedModels: string[];
}

function tokensOf(request: JsonObject, agent: AgentInfo | undefined, worker: WorkerInfo | undefined) {
  const {
    task = agent?.task,
    system,
    inputs,
    resultSchema = agent?.resultSchema,
    tools = agent?.tools ?? worker?.tools,
  } = request;
  const toolCount = (Array.isArray(tools) ? tools.length : 0) + (agent?.subAgents.length ?? 0);
  const bytes =
    Buffer.byteLength(JSON.stringify([task, system, inputs, resultSchema])) + (agent?.systemBytes ?? 0);
  const first = FRAME_TOKENS + Math.ceil(bytes / BYTES_PER_TOKEN) + toolCount * TOOL_TOKENS.definition;
  const turns = toolCount > 0 ? TURNS_WITH_TOOLS : 1;
  // Each turn reads those before it again.
  const reread = ((turns * (turns - 1)) / 2) * (OUTPUT_TOKENS + TOOL_TOKENS.result);
  return { input: turns * first + reread, output: turns * OUTPUT_TOKENS };
}

export async function estimate(
  cli: CliContext,
  batches: AsyncIterable<InputItem[]> | InputItem[][],
  onRefused: (item: InputItem) => void,
): Promise<Estimate> {
  // A key that may not read the fleet gets list prices.
  const { workers } = await cli
    .api()
    .call<{ workers: WorkerInfo[] }>("GET /v1/workers")
    .catch(() => ({ workers: [] }));
  const agents = new Map<unknown, AgentInfo>();
  const [seen, unpriced] = [new Set<number>(), new Set<string>()];
  const sums = { rows: 0, refused: 0, inputTokens: 0, outputTokens: 0, live: 0, batch: 0 };
  for await (const items of batches) {
    for (const item of items) {
      const { request } = item;
      sums.rows++;
      if (!request) {
        sums.refused++;
        onRefused(item);
      }
      if (
        !request ||
        seen.size === seen.add(hash("sha1", JSON.stringify(request), "buffer").readUIntBE(0, 6)).size
      )
        continue;
      if (typeof request.agent === "string" && !agents.has(request.agent))
        agents.set(request.agent, await cli.api().call<AgentInfo>(route`GET /v1/agents/${request.agent}`));
      const agent = agents.get(request.agent);
      const worker = workers.find(({ pool }) => pool === (agent?.pool ?? request.pool ?? "default"));
      const model = String(request.model ?? agent?.model ?? worker?.model ?? DEFAULT_MODEL);
      const [tokens, price] = [tokensOf(request, agent, worker), findPrice(model, worker?.prices)];
      sums.inputTokens += tokens.input;
      sums.outputTokens += tokens.output;
      if (price) for (const lane of LANES) sums[lane] += costNanoUsd(tokens, priceIn(lane, price));
      else unpriced.add(model);
    }
  }
  const { live, batch, ...counts } = sums;
  return {
    ...counts,
    runs: seen.size,
    estimatedCostUsd: { live: toUsd(live), batch: toUsd(batch) },
    unpricedModels: [...unpriced],
  };
}

export function estimateText({
  rows,
  runs,
  refused,
  inputTokens,
  outputTokens,
  estimatedCostUsd: usd,
  unpricedModels,
}: Estimate) {
  const about = (cost: number) => `about ${usdText(Number(cost.toPrecision(2)))}`;
  const figures = details({
    Rows: `${counted(rows, "row")}, which make ${counted(runs, "run")}${refused ? `. ${refused} cannot be read.` : ""}`,
    Tokens: `about ${inputTokens.toLocaleString("en-US")} in, and ${outputTokens.toLocaleString("en-US")} out`,
    "Live lane": about(usd.live),
    "Batch lane": about(usd.batch),
    "Not priced": unpricedModels.join(", ") || undefined,
  });
  return `${figures}\n\n${ASSUMED}\nNothing was submitted.`;
}
