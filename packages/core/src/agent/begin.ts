import type { AcceptedRequest, Doubt, Opening } from "@runlease/contract";
import { leastBytes } from "@runlease/contract";
import { fits, joinLabels } from "../confidentiality/labels.js";
import type { Conversation } from "../journal/history.js";
import { isOfAgents, planHistory, setupText } from "../journal/history.js";
import { openingMessage } from "../journal/opening.js";
import { replay } from "../journal/state.js";
import type { Exchange } from "../journal/transcript.js";
import { asDoubts, joinDoubts, unresolvedCalls } from "../journal/unresolved.js";
import { requestLabel } from "../request/parse-request.js";
import type { Activation, StepResult } from "./activation.js";
import { Context } from "./context.js";
import type { Lookups } from "./ports.js";
import { currentSetup, isToRetool, needsThisRelease, retool } from "./setup.js";

const DROPS_PER_WRITE = 200;
const RETRIED_BY_OLDER =
  'An older release started this run afresh, and lost its agent\'s prompt. Retry it with "fresh": true through an upgraded process.';
const PART_ERASED =
  "An older release made this retry, and part of its request has since been erased with the first run. Submit the request again, with a dedupeKey.";
/** As in read-session.lua, which fetches a smaller request whatever it holds. */
const SMALL_REQUEST_BYTES = 8192;

/** The calls of unknown outcome in a conversation. Each run passes on those that it was told of. */
async function doubtsIn(exchanges: Exchange[], lookups: Lookups): Promise<Doubt[] | undefined> {
  const states = exchanges.map(({ id, entries }) => ({ id, state: replay(entries) }));
  const told = states.findLastIndex(({ state }) => state.history?.doubts);
  const lists: (Doubt[] | undefined)[] = [];
  for (const { id, state } of states.slice(Math.max(told, 0))) {
    // Only the record has those of children whose end the run never journalled. Without it, each child is in doubt.
    const children = state.calls.filter((call) => call.childRef && !call.result);
    const record = children.length > 0 ? await lookups.child(id) : undefined;
    const own = [
      ...unresolvedCalls(state),
      ...children.map((call) => ({ ...call, idempotencyKey: call.childRef })),
    ];
    lists.push(state.doubts, asDoubts(record ? (record.unresolvedCalls ?? []) : own));
  }
  return joinDoubts(...lists);
}

/** A copy of what the opening message is made of, if later runs would otherwise read mostly what they do not need. */
function openingToKeep(request: AcceptedRequest): Opening | undefined {
  const opening = { task: request.task, inputs: request.inputs, resultSchema: request.resultSchema };
  const bytes = leastBytes(request, Infinity);
  return bytes > SMALL_REQUEST_BYTES && bytes > 2 * leastBytes(opening, Infinity) ? opening : undefined;
}

async function journalHistory(agent: Activation, session: Conversation) {
  const { run, state, setup, host, journal, options } = agent;
  const history = planHistory(session, {
    setup: setupText(state.model, run.request.system, setup),
    own: state,
    dropAboveBytes: options.compaction === false ? host.maxSessionBytes : undefined,
    newThread: agent.newThread,
  });
  const { prefix, thread } = history;
  const drop = [...session.unwanted, ...history.dropped];
  const isJournalled =
    state.history &&
    run.journal.findLast(({ type }) => type === "history" || type === "retry")?.type !== "retry";
  if (!isJournalled || prefix !== state.history?.prefix) {
    const label = session.label.length > 0 ? session.label : undefined;
    const known = joinLabels(state.label, session.label);
    const doubts = joinDoubts(state.doubts, await doubtsIn(session.exchanges, agent.lookups));
    const opening = state.history ? undefined : openingToKeep(run.request);
    journal.append(
      { type: "history", prefix, thread, label, doubts, opening },
      { session: { drop: drop.splice(0, DROPS_PER_WRITE), label: known.length > 0 ? known : undefined } },
    );
    while (drop.length > 0) {
      await journal.commit();
      await journal.dropExchanges(drop.splice(0, DROPS_PER_WRITE));
    }
  }
  return history;
}

/** Readies a claimed run for its next step. A new run fixes its model, system prompt and tools here. */
export async function begin(agent: Activation): StepResult {
  const { run, host, journal } = agent;
  const { request } = run;
  const isNew = agent.state.model === undefined;
  if (run.agent && !run.setup) return agent.fail("INVALID_INPUT", RETRIED_BY_OLDER);
  if (run.lacksSharedPart) return agent.fail("INVALID_INPUT", PART_ERASED);
  const setup = (!isNew && run.setup) || (await currentSetup(agent, request.tools ?? host.defaultTools));
  if ("needs" in setup) return agent.parkForTools(setup.needs);

  const { retried = [], compacted } = agent.state;
  // A successor carries its predecessor's turns, which must not also be in its history.
  const reading = {
    without: retried,
    ownRecap: compacted?.recap,
    isWhole: agent.options.compaction === false,
  };
  const session = request.sessionId === undefined ? undefined : await agent.lookups.session(reading);
  // It was so at submission too, but other runs may have gone before this one since.
  if (session && run.reach && !isOfAgents(session, run.reach)) {
    return agent.fail(
      "REFUSED",
      "The conversation has runs of other agents than those of the key that submitted this one.",
    );
  }
  const label = isNew ? joinLabels(requestLabel(request), run.inheritedLabel ?? []) : [];
  // A retry has begun already, and the conversation may have gone on while it waited its turn.
  const unseen = joinLabels(label, session && !fits(session.label, agent.state.label) ? session.label : []);
  if (!(await agent.admits(unseen))) {
    return agent.fail("REFUSED", "The inputs or the session's history no longer fit maxConfidentiality.");
  }

  if (!isNew && isToRetool(run)) {
    const exit = await retool(agent, setup);
    if (exit) return exit;
  } else agent.setup = setup;
  if (isNew) {
    const model = agent.models.current;
    journal.append(
      {
        type: "start",
        model,
        form: run.form === 1 ? undefined : run.form,
        label: label.length > 0 ? label : undefined,
        doubts: run.inheritedDoubts,
        agent: run.rootAgent,
      },
      { setup: agent.setup },
    );
  }
  if (run.isOpenToOlder && needsThisRelease(agent)) return agent.leaveOlderWorkers();
  const earlier = session ? await journalHistory(agent, session) : run.fork?.earlier;
  agent.context = new Context([openingMessage(request, run.attachments, agent.state.form)], earlier);
  return undefined;
}
