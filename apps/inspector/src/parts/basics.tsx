import type { RunRecord, RunState, WaitingKind } from "@runlease/contract";
import { ageText } from "@runlease/contract";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Resource } from "../data/polling.js";
import { useNow } from "../data/polling.js";
import { countText, jsonBlock, timeText } from "../text/format.js";
import { WAITING_LABELS } from "../text/waiting.js";

export type Children = { children?: ComponentChildren };
export type Tone = "plain" | "good" | "busy" | "warn" | "bad";

/** A page takes the focus as it opens, so that the keyboard and a screen reader start from its heading. */
export function Page(
  props: Children & { title: string; heading?: ComponentChildren; tools?: ComponentChildren },
) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${props.title} · runlease`;
  }, [props.title]);
  useEffect(() => {
    if (!document.activeElement?.closest("main")) heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return (
    <>
      <header class="page-head">
        <h1 ref={heading} tabIndex={-1}>
          {props.heading ?? props.title}
        </h1>
        {props.tools && <div class="row">{props.tools}</div>}
      </header>
      {props.children}
    </>
  );
}

export function Panel({ title, aside, children }: Children & { title: string; aside?: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="muted">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

export const Empty = ({ title, children }: Children & { title: string }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export const Notice = ({ tone, title, children }: Children & { tone: Tone; title?: ComponentChildren }) => (
  <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    {title && <strong>{title}</strong>}
    {children && <div>{children}</div>}
  </div>
);

export const Problem = ({ error }: { error?: Error }) =>
  error ? <Notice tone="bad">{error.message}</Notice> : null;

/** An error goes above the last good data, not in its place. */
export function Loaded<Data>(props: { from: Resource<Data>; children: (data: Data) => ComponentChildren }) {
  const { data, error } = props.from;
  return (
    <>
      <Problem error={error} />
      {data ? props.children(data) : !error && <p class="loading">Loading…</p>}
    </>
  );
}

export const Status = ({ tone, children }: Children & { tone: Tone }) => (
  <span class={`status ${tone}`}>{children}</span>
);

export const STATE_LOOKS: Record<RunState, [label: string, tone: Tone]> = {
  queued: ["Queued", "plain"],
  claimed: ["Starting", "busy"],
  running: ["Running", "busy"],
  completed: ["Completed", "good"],
  failed: ["Failed", "bad"],
  refused: ["Refused", "bad"],
  cancelled: ["Cancelled", "plain"],
};

const NEEDS_PERSON: WaitingKind[] = ["approval", "tool-outcome", "answer", "worker"];

export const WaitStatus = ({ kind }: { kind: WaitingKind }) => (
  <Status tone={NEEDS_PERSON.includes(kind) ? "warn" : "plain"}>{WAITING_LABELS[kind]}</Status>
);

export function RunStatus({ run }: { run: RunRecord }) {
  if (run.cancelRequestedAt && !run.outcome) return <Status tone="warn">Cancelling</Status>;
  if (run.waitingFor) return <WaitStatus kind={run.waitingFor.kind} />;
  const [label, tone] = STATE_LOOKS[run.state];
  return <Status tone={tone}>{label}</Status>;
}

export const Simulated = ({ of }: { of: { simulated?: boolean } }) =>
  of.simulated ? (
    <span class="tag" title="The simulated API answered, not a model.">
      Simulated
    </span>
  ) : null;

export const Age = ({ at }: { at: string }) => (
  <time dateTime={at} title={timeText(at)}>
    {ageText(Date.parse(at), useNow())}
  </time>
);

const SHOWN_CHARS = 4000;

/** Text of any length from a user, a tool or a model. */
export function Text({ text, isCode }: { text: string; isCode?: boolean }) {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > SHOWN_CHARS;
  return (
    <div class={isCode ? "code" : "prose"} dir={isCode ? "ltr" : "auto"}>
      {isCut ? `${text.slice(0, SHOWN_CHARS)}… ` : text}
      {isCut && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show all {countText(text.length)} characters
        </button>
      )}
    </div>
  );
}

export const Json = ({ value }: { value: unknown }) => <Text isCode text={jsonBlock(value)} />;

/** Its content is made only once it is open. */
export function Fold(props: Children & { summary: ComponentChildren; class?: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={props.class} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && <div class="stack">{props.children}</div>}
    </details>
  );
}

/** Rows without a value are left out. */
export const Facts = ({ rows }: { rows: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(rows)
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);
