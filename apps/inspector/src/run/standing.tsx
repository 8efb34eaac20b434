import { route } from "@runlease/client";
import type { Overview, RunErrorCode, RunRecord, Space } from "@runlease/contract";
import { citationText } from "@runlease/contract";
import { useCaller } from "../data/caller.js";
import { useNow, useResource } from "../data/polling.js";
import { Json, Notice, Panel, Text } from "../parts/basics.js";
import { explainWait } from "../text/waiting.js";

export function Waiting({ run }: { run: RunRecord }) {
  const kind = run.waitingFor?.kind;
  const isAboutSpace = kind === "space" || kind === "budget";
  const isAboutFleet = useCaller().seesFleet && (!kind || kind === "provider");
  const space = useResource<Space>(isAboutSpace && route`v1/spaces/${run.space}`).data;
  const fleet = useResource<Overview>(isAboutFleet && "v1/overview?minutes=1").data;
  const explanation = explainWait(run, { nowMs: useNow(1000), space, fleet });
  if (!explanation) return null;
  return (
    <Notice tone={explanation.needsPerson ? "warn" : "plain"} title={explanation.why}>
      {explanation.whatToDo}
    </Notice>
  );
}

const AFTER_ERROR: Record<RunErrorCode, string> = {
  INVALID_INPUT: "Mend the request or the workers’ config first: a retry sends the same request.",
  LIMIT_REACHED: "A retry can raise the limit, and goes on from where this run stopped.",
  PROVIDER_FAILURE: "A retry goes on from the last finished turn.",
  RUNNER_LOST: "Look in the workers’ logs for this run’s id before you retry it.",
  CANCELLED: "A retry goes on from where it stopped.",
  REFUSED: "A retry meets the same rules and the same model.",
};

export const Ending = ({
  run: { result, citations, error, errorCode, unresolvedCalls, parentRef },
}: {
  run: RunRecord;
}) => (
  <>
    {errorCode ? (
      <Notice tone={errorCode === "CANCELLED" ? "plain" : "bad"} title={error ?? errorCode}>
        {parentRef ? "A child is retried through its root run." : AFTER_ERROR[errorCode]}
      </Notice>
    ) : (
      <Panel title="Result">
        <div class="padded">
          {typeof result === "string" ? <Text text={result} /> : <Json value={result} />}
          {citations?.map((citation, index) => (
            <p key={index} class="muted" dir="auto">
              Cites {citationText(citation)}
            </p>
          ))}
        </div>
      </Panel>
    )}
    {unresolvedCalls && (
      <Notice tone="warn" title="These calls were started, and may or may not have had their effect.">
        {unresolvedCalls.map(({ callId, name, idempotencyKey }) => (
          <p key={callId}>
            <code>{name}</code>, with the idempotency key <code>{idempotencyKey}</code>
          </p>
        ))}
      </Notice>
    )}
  </>
);
