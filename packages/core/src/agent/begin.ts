import { fits, joinLabels } from "../confidentiality/labels.js";
import { failedUnanswered, planHistory } from "../journal/history.js";
import { openingMessage } from "../journal/opening.js";
import { requestLabel } from "../request/parse-request.js";
import type { Activation, StepResult } from "./activation.js";
import { SPAWN_AGENT } from "./spawn.js";

type Session = Awaited<ReturnType<Activation["lookups"]["session"]>>;

function journalHistory(agent: Activation, session: Session) {
  const { run, state, setup, host, journal } = agent;
  // A successor carries its predecessor's turns, which must not also be in its history.
  const inherited = new Set(run.journal.flatMap((entry) => (entry.type === "retry" ? entry.of : [])));
  const exchanges = session.exchanges.filter((each) => !inherited.has(each.id) && !failedUnanswered(each));
  const { messages, dropped, prefix, thread } = planHistory(exchanges, {
    setup: JSON.stringify([state.model, run.request.system ?? setup.system, setup.tools]),
    own: state,
    maxBytes: host.maxSessionBytes,
    newThread: `${run.runRef}:${run.journal.length}`,
  });
  const kept = new Set(exchanges.slice(dropped));
  const drop = session.exchanges.filter((exchange) => !kept.has(exchange)).map(({ id }) => id);
  const isJournalled =
    run.journal.findLast(({ type }) => type === "history" || type === "retry") === state.history;
  if (!isJournalled || prefix !== state.history?.prefix) {
    const label = session.label.length > 0 ? session.label : undefined;
    const known = joinLabels(state.label, session.label);
    journal.append(
      { type: "history", prefix, thread, label },
      { session: { drop, label: known.length > 0 ? known : undefined } },
    );
  }
  return messages;
}

/** Readies a claimed run for its next step. A new run fixes its model, system prompt and tools here. */
export async function begin(agent: Activation): StepResult {
  const { run, host, journal } = agent;
  const { request } = run;
  const isNew = agent.state.model === undefined;
  const names = [...new Set(request.tools ?? host.defaultTools)].sort();
  const isMissing = (name: string) => name !== SPAWN_AGENT.name && !host.tools.has(name);
  if (isNew && names.some(isMissing)) return agent.parkForTools(names);

  const session = request.sessionId === undefined ? undefined : await agent.lookups.session();
  const label = isNew ? joinLabels(requestLabel(request), run.inheritedLabel ?? []) : [];
  // A retry has begun already, and the conversation may have gone on while it waited its turn.
  const unseen = joinLabels(label, session && !fits(session.label, agent.state.label) ? session.label : []);
  if (!(await agent.admits(unseen))) {
    return agent.fail("REFUSED", "The inputs or the session's history no longer fit maxConfidentiality.");
  }

  agent.setup = run.setup ?? host.setupFor(names);
  if (isNew) {
    const model = request.model ?? host.defaultModel;
    journal.append(
      {
        type: "start",
        model,
        form: run.form === 1 ? undefined : run.form,
        label: label.length > 0 ? label : undefined,
      },
      { setup: agent.setup },
    );
  }
  agent.preamble = [
    ...(session ? journalHistory(agent, session) : []),
    openingMessage(request, run.attachments, agent.state.form),
  ];
  return undefined;
}
