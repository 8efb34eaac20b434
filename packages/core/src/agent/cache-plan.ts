import { sharedOpeningBlocks } from "../journal/opening.js";
import { sha256 } from "../request/request-hash.js";
import type { Activation } from "./activation.js";
import type { CachePlan, Prompt, SharedParts } from "./model.js";

/** No model caches fewer than 512 tokens, and few texts have that many in fewer characters than this. */
const MIN_CACHED_CHARS = 1024;
/** Writing less than this twice costs less than the wait that would prevent it. */
const MIN_AWAITED_CHARS = 512;

/** An hour's entry costs twice the input to write, which pays only if several more turns read it. A run that has come this far is taken to. */
const BATCH_TAIL_FROM_TURN = 4;

function sharedParts({ run, state, context }: Activation, prompt: Prompt): SharedParts {
  const { model, effort, outputSchema, tools, serverTools, system } = prompt;
  const opening = context.earlier.ids.length === 0 ? (context.opening[0]?.content ?? []) : [];
  const shared = sharedOpeningBlocks(run.request, state.form);
  // With no data after it, the task is what differs between runs.
  const blocks = opening.length > shared ? opening.slice(0, shared) : [];
  const [setup, task] = [
    JSON.stringify(serverTools ? [tools, serverTools] : tools) + system,
    blocks.map(({ text }) => text).join(""),
  ];
  const isSetupCached = setup.length >= MIN_CACHED_CHARS;
  const isTaskCached = blocks.length > 0 && setup.length + task.length >= MIN_CACHED_CHARS;
  const digestOf = (text: string) =>
    sha256(JSON.stringify([model, effort, outputSchema]) + text).slice(0, 32);
  return {
    setup: isSetupCached,
    openingBlocks: isTaskCached ? blocks.length : 0,
    prefixes: [
      ...(isSetupCached ? [digestOf(setup)] : []),
      ...(isTaskCached && (!isSetupCached || task.length >= MIN_AWAITED_CHARS)
        ? [digestOf(setup + task)]
        : []),
    ],
  };
}

/** A cache write costs more than plain input, so only what is likely to be read again is cached. */
export function planCache(agent: Activation, prompt: Prompt): CachePlan & SharedParts {
  const { run, state } = agent;
  const key = `${prompt.model} ${state.thread}`;
  if (agent.sharedParts?.key !== key) agent.sharedParts = { key, parts: sharedParts(agent, prompt) };
  const mayCallTools =
    prompt.serverTools !== undefined || (prompt.tools.length > 0 && state.turns + 1 < run.limits.maxTurns);
  const tail = agent.lane
    ? mayCallTools && state.turns + 1 >= BATCH_TAIL_FROM_TURN
    : mayCallTools || run.request.sessionId !== undefined;
  return { tail, ...agent.sharedParts.parts };
}
