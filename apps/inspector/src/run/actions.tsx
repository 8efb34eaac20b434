import { route } from "@runlease/client";
import type { RunRecord } from "@runlease/contract";
import { post } from "../data/api.js";
import type { Fields } from "../data/forms.js";
import { limitsOf } from "../data/forms.js";
import { goTo, runLink } from "../data/location.js";
import { Action, Check, Field, LimitFields } from "../parts/forms.js";

function LiveActions({ run, reload }: { run: RunRecord; reload(): unknown }) {
  const url = route`v1/runs/${run.runRef}`;
  const steer = (fields: Fields) => post(`${url}/messages`, { messages: [fields.text("message") ?? ""] });
  return (
    <>
      <Action label="Send a message" title="Send a message" confirm="Send" action={steer}>
        <Field
          label="Message"
          name="message"
          rows={4}
          required
          hint="It joins the transcript at the next turn."
        />
      </Action>
      <Action
        label="Cancel run"
        title="Cancel this run?"
        confirm="Cancel run"
        look="danger"
        action={() => post(`${url}/cancel`).then(reload)}
      >
        <p>Its model call, tools and children are stopped. What its tools have already done is not undone.</p>
      </Action>
    </>
  );
}

function Retry({ run }: { run: RunRecord }) {
  const isCompleted = run.state === "completed";
  const label = isCompleted ? "Run again" : "Retry";
  async function retry(fields: Fields) {
    const body = { limits: limitsOf(fields), fresh: isCompleted || fields.has("fresh") };
    goTo(runLink((await post<RunRecord>(route`v1/runs/${run.runRef}/retry`, body)).runRef));
  }
  return (
    <Action label={label} title={`${label}?`} confirm={label} action={retry}>
      <p>
        {isCompleted
          ? "A new run starts from the beginning. It is paid for again, and its tools run again."
          : "A new run goes on from where this one stopped. Finished turns and tool calls are not repeated."}{" "}
        If this run already has a successor, that one opens.
      </p>
      <div class="pair">
        <LimitFields placeholder="As before" />
      </div>
      {!isCompleted && <Check name="fresh">Start from the beginning, and so run its tools again</Check>}
    </Action>
  );
}

export function RunActions({ run, reload }: { run: RunRecord; reload(): unknown }) {
  if (!run.outcome) return run.cancelRequestedAt ? null : <LiveActions run={run} reload={reload} />;
  // Only a root can be retried.
  return run.parentRef ? null : <Retry run={run} />;
}
