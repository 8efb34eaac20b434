import type { RunRecord } from "@runlease/contract";
import { useState } from "preact/hooks";
import { send } from "../data/api.js";
import { useCaller } from "../data/caller.js";
import type { Fields } from "../data/forms.js";
import { limitsOf, useSubmit } from "../data/forms.js";
import { goTo, runLink } from "../data/location.js";
import { Notice, Page, Problem } from "../parts/basics.js";
import { Check, Field, LimitFields } from "../parts/forms.js";

function requestOf(fields: Fields) {
  const other = fields.json("other", "Other fields") ?? {};
  if (typeof other !== "object" || Array.isArray(other)) throw new Error("Other fields: give a JSON object.");
  const limits = limitsOf(fields);
  const request = {
    task: fields.text("task"),
    inputs: fields.json("inputs", "Inputs"),
    resultSchema: fields.json("resultSchema", "Result schema"),
    tools: fields.text("tools")?.match(/[^\s,]+/g) ?? undefined,
    space: fields.text("space"),
    model: fields.text("model"),
    limits: limits && { ...(other as { limits?: object }).limits, ...limits },
    reuse: fields.has("again") ? "live" : undefined,
  };
  return {
    ...other,
    ...Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined)),
  };
}

export function NewRunPage() {
  const { can, hasAllSpaces, spaces } = useCaller();
  const [submitted, setSubmitted] = useState<string>();
  const { onSubmit, isBusy, error } = useSubmit(async (fields) => {
    setSubmitted(undefined);
    const { status, answer } = await send<RunRecord>("POST", "v1/runs", { body: requestOf(fields) });
    const { runRef } = answer;
    if (can("read")) goTo(runLink(runRef, { reused: status === 200 ? "true" : undefined }));
    else setSubmitted(runRef);
  });
  return (
    <Page title="New run">
      <form class="panel padded stack column" onSubmit={onSubmit}>
        <Field label="Task" name="task" rows={4} required placeholder="What is the agent to do?" />
        <div class="pair">
          <Field label="Inputs" name="inputs" rows={4} isCode hint="A JSON object of data for the task." />
          <Field
            label="Result schema"
            name="resultSchema"
            rows={4}
            isCode
            hint="A JSON Schema. Without one, the result is text."
          />
        </div>
        <div class="pair">
          <Field
            label="Space"
            name="space"
            placeholder="default"
            options={hasAllSpaces ? undefined : spaces}
          />
          <Field label="Model" name="model" placeholder="The worker’s default" />
          <LimitFields placeholder="The worker’s default" />
        </div>
        <Field
          label="Tools"
          name="tools"
          placeholder="The worker’s default"
          hint="Names, with commas between."
        />
        <details>
          <summary>More</summary>
          <div class="stack">
            <Field
              label="Other fields"
              name="other"
              rows={3}
              isCode
              hint={'Any other fields of a request, such as {"pool": "gpu", "priority": "high"}.'}
            />
            <Check name="again">Run it even if an equal request has already finished</Check>
          </div>
        </details>
        <Problem error={error} />
        {submitted && (
          <Notice tone="good" title="Submitted">
            Its id is <code>{submitted}</code>. Watching it needs a key with the scope “read”.
          </Notice>
        )}
        <div class="row">
          <button type="submit" class="primary" aria-busy={isBusy}>
            Submit run
          </button>
        </div>
      </form>
    </Page>
  );
}
