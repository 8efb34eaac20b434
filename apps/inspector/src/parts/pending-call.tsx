import { route } from "@runlease/client";
import type { Decision, PendingCall } from "@runlease/contract";
import { post } from "../data/api.js";
import { useCaller } from "../data/caller.js";
import type { Fields } from "../data/forms.js";
import { useNow } from "../data/polling.js";
import { jsonBlock, untilText } from "../text/format.js";
import type { Children } from "./basics.js";
import { Age, WaitStatus } from "./basics.js";
import { Action, Field } from "./forms.js";

interface Props extends Children {
  runRef: string;
  call: PendingCall;
  onDecided(): unknown;
}

/** Never cut short, since a decision covers all of them. */
const Arguments = ({ call }: Pick<Props, "call">) => <div class="code">{jsonBlock(call.arguments)}</div>;

/** A question whose schema wants no string is answered in JSON. */
const wantsJson = ({ arguments: args }: PendingCall) => {
  const { type, enum: choices } = Object(Object(args).schema);
  return (
    Object(args).schema !== undefined &&
    type !== "string" &&
    !(Array.isArray(choices) && choices.every((choice) => typeof choice === "string"))
  );
};

function Decisions({ runRef, call, onDecided }: Props) {
  const decide = (decision: Decision["decision"]) => async (fields: Fields) => {
    // With requestedAt, a stale page cannot answer a later question about the same call.
    const body = {
      decision,
      requestedAt: call.requestedAt,
      reason: fields.text("reason"),
      result:
        call.kind === "answer" && wantsJson(call) ? fields.json("result", "Answer") : fields.text("result"),
    };
    await post(route`v1/runs/${runRef}/approvals/${call.callId}`, body);
    onDecided();
  };
  const reason = <Field label="Reason" name="reason" hint="Optional. It is kept in the run’s journal." />;
  if (call.kind === "answer") {
    return (
      <div class="row">
        <Action
          label="Answer"
          confirm="Answer"
          title="Answer the question"
          look="primary"
          action={decide("resolve")}
        >
          <Arguments call={call} />
          <Field
            label="Answer"
            name="result"
            rows={3}
            isCode={wantsJson(call)}
            hint={wantsJson(call) ? "As JSON that fits the schema." : undefined}
            required
          />
        </Action>
        <Action label="Decline" confirm="Decline" title="Decline to answer?" action={decide("deny")}>
          <Field label="Reason" name="reason" hint="Optional. The model reads it." />
        </Action>
      </div>
    );
  }
  const isInterrupted = call.kind === "tool-outcome";
  // An approval has a key too, when the model asks again for a call whose outcome is unknown.
  const mayRepeat = call.idempotencyKey !== undefined;
  return (
    <div class="row">
      {isInterrupted && (
        <Action
          label="Give its result"
          confirm="Resolve"
          title={`Resolve ${call.name}`}
          action={decide("resolve")}
        >
          <p>The call is not run again. The model gets this text as what it returned.</p>
          <Arguments call={call} />
          <Field label="Result" name="result" rows={3} isCode required />
          {reason}
        </Action>
      )}
      <Action
        label={mayRepeat ? "Run it again" : "Approve"}
        confirm={mayRepeat ? "Run it again" : "Approve"}
        title={mayRepeat ? `Run ${call.name} again?` : `Approve ${call.name}?`}
        look={mayRepeat ? "danger" : "primary"}
        action={decide("approve")}
      >
        <p>
          {mayRepeat
            ? "It runs with the same idempotency key. If the first call had its effect and the tool ignores that key, the effect happens twice."
            : "The tool really runs, with exactly these arguments."}
        </p>
        <Arguments call={call} />
        {reason}
      </Action>
      <Action label="Deny" confirm="Deny" title={`Deny ${call.name}?`} look="danger" action={decide("deny")}>
        <p>The call is not run{mayRepeat && " again"}. The model is told so, and the run goes on.</p>
        <Arguments call={call} />
        <Field label="Reason" name="reason" hint="Optional. The model reads it." />
      </Action>
    </div>
  );
}

export function PendingCallCard(props: Props) {
  const { call, children } = props;
  const nowMs = useNow();
  return (
    <article class="panel pending" aria-label={`${call.name} call`}>
      <header>
        <div class="row">
          <h2 class="mono">{call.name}</h2>
          <WaitStatus kind={call.kind} />
        </div>
        <span class="muted">
          Asked <Age at={call.requestedAt} />
          {call.expiresAt && ` · expires ${untilText(call.expiresAt, nowMs)}`}
        </span>
      </header>
      <div class="stack padded">
        {children}
        <Arguments call={call} />
        {call.idempotencyKey && (
          <p class="muted">
            It was started before, and may have had its effect. Look for its idempotency key:{" "}
            <code>{call.idempotencyKey}</code>
          </p>
        )}
        {useCaller().can("approve") ? (
          <Decisions {...props} />
        ) : (
          <p class="muted">Deciding needs a key with the scope “approve”.</p>
        )}
      </div>
    </article>
  );
}
