import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Fields } from "../data/forms.js";
import { useSubmit } from "../data/forms.js";
import type { Children } from "./basics.js";
import { Problem } from "./basics.js";

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  placeholder?: string;
  defaultValue?: string;
  required?: boolean;
  isCode?: boolean;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a menu. */
  options?: string[];
  /** Makes it a number. */
  step?: "1" | "any";
}

export function Field({ label, hint, isCode, rows, options, step, ...given }: FieldProps) {
  const id = useId();
  const common = { id, "aria-describedby": hint && `${id}-hint`, class: isCode ? "mono" : undefined };
  const typed = { ...common, ...given, spellcheck: !isCode && !!rows, autocomplete: "off" };
  let control: JSX.Element = <input {...typed} />;
  if (step) control = <input {...typed} type="number" min={0} step={step} />;
  if (rows) control = <textarea {...typed} rows={rows} />;
  if (options) {
    control = (
      <select {...common} name={given.name} required={given.required}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    );
  }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {control}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export const Check = ({ name, children }: Children & { name: string }) => (
  <label class="check">
    <input type="checkbox" name={name} />
    <span>{children}</span>
  </label>
);

export const LimitFields = ({ placeholder }: { placeholder: string }) => (
  <>
    <Field label="Cost limit in dollars" name="maxCostUsd" step="any" placeholder={placeholder} />
    <Field label="Turn limit" name="maxTurns" step="1" placeholder={placeholder} />
  </>
);

interface ActionProps extends Children {
  label: string;
  title: ComponentChildren;
  confirm: string;
  look?: "primary" | "danger";
  action(fields: Fields): Promise<unknown>;
}

/** The Enter that opened a dialog must not also confirm it. */
function ignoreHeldEnter(event: KeyboardEvent) {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
}

function Dialog({ title, confirm, look, action, children, onClose }: ActionProps & { onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const close = () => dialog.current?.close();
  const { onSubmit, isBusy, error } = useSubmit((fields) => action(fields).then(close));
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={titleId}>
      <form class="stack" onSubmit={onSubmit} onKeyDown={ignoreHeldEnter}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem error={error} />
        <div class="row end">
          <button type="button" onClick={close}>
            Back
          </button>
          <button type="submit" class={look ?? "primary"} aria-busy={isBusy}>
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that asks before it acts. Lists move as they refresh, so one stray click must change nothing. */
export function Action(props: ActionProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        class={props.look === "primary" ? "primary" : undefined}
        onClick={() => setOpen(true)}
      >
        {props.label}
      </button>
      {isOpen && <Dialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
