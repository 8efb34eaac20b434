import { route } from "@runlease/client";
import type { Block, Transcript as Messages, RunRecord } from "@runlease/contract";
import { isText, isToolUse, promptTokens } from "@runlease/contract";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { runLink } from "../data/location.js";
import { useResource } from "../data/polling.js";
import type { Children, Tone } from "../parts/basics.js";
import { Fold, Json, Loaded, Text } from "../parts/basics.js";
import { clockText, costText, countText, durationText, timeText } from "../text/format.js";
import type { Line, TranscriptItem, Turn } from "./steps.js";
import { setbackText } from "./steps.js";
import { ToolCall } from "./tool-call.js";

interface ItemProps extends Children {
  title: ComponentChildren;
  tone: Tone;
  at?: string | number;
  figures?: string;
}

const Item = ({ title, tone, at, figures, children }: ItemProps) => (
  <li class={tone}>
    <header>
      <h3>{title}</h3>
      {at !== undefined && <time title={timeText(at)}>{clockText(at)}</time>}
      <span class="cost">{figures}</span>
    </header>
    {children}
  </li>
);

function SystemPrompt({ runRef }: { runRef: string }) {
  return (
    <Loaded from={useResource<Messages>(route`v1/runs/${runRef}/messages`, false)}>
      {({ systemInstruction }) => <Text isCode text={systemInstruction || "There is none."} />}
    </Loaded>
  );
}

const Opening = ({ run }: { run: RunRecord }) => (
  <Item title="Task" tone="plain" at={run.submittedAt}>
    <Text text={run.task} />
    {Object.keys(run.inputs).length > 0 && <Json value={run.inputs} />}
    {run.attachments?.map(({ name, mediaType }, index) => (
      <p key={index} class="muted">
        Attached: {name} ({mediaType})
      </p>
    ))}
    {run.model && run.startedAt && (
      <Fold summary="System prompt" class="aside">
        <SystemPrompt runRef={run.runRef} />
      </Fold>
    )}
  </Item>
);

function turnFigures({ counts, durationMs, estimatedCostUsd, isInherited, standIn }: Turn) {
  const cached = counts.cacheRead ? ` (${countText(counts.cacheRead)} cached)` : "";
  return [
    standIn,
    counts.input !== undefined && `${countText(promptTokens(counts))} in${cached}`,
    counts.output !== undefined && `${countText(counts.output)} out`,
    durationText(durationMs),
    estimatedCostUsd === undefined ? "no price" : costText(estimatedCostUsd),
    isInherited && "inherited",
  ]
    .filter(Boolean)
    .join(" · ");
}

function TurnBlock({ block, turn, run }: { block: Block; turn: Turn; run: RunRecord }) {
  if (isText(block)) return <Text text={block.text} />;
  const story = isToolUse(block) && turn.calls.get(block.id);
  if (story) return <ToolCall story={story} run={run} />;
  if (block.type === "redacted_thinking" || block.thinking === "") return null;
  return (
    <Fold summary={block.type === "thinking" ? "Thinking" : block.type} class="aside">
      {typeof block.thinking === "string" ? <Text text={block.thinking} /> : <Json value={block} />}
    </Fold>
  );
}

function Compaction({ step }: { step: Line<"compaction"> }) {
  const { kind, tokensBefore, tokensAfter, estimatedCostUsd: usd, context } = step;
  const title = kind === "shed" ? "Old results were shed" : "The context was summarised";
  return (
    <Item title={title} tone="plain" at={step.atMs} figures={usd === undefined ? undefined : costText(usd)}>
      <p class="muted">
        The model’s prompt went from about {countText(tokensBefore)} tokens to {countText(tokensAfter)}. This
        page keeps everything.
      </p>
      {kind === "summary" && (
        <Fold summary="Summary" class="aside">
          <Text text={context.recap?.text ?? ""} />
        </Fold>
      )}
    </Item>
  );
}

const USUAL_STOPS = ["end_turn", "tool_use", "stop_sequence"];

function StepItem({ step, run }: { step: TranscriptItem; run: RunRecord }) {
  switch (step.type) {
    case "turn":
      return (
        <Item title={`Turn ${step.number}`} tone="busy" at={step.atMs} figures={turnFigures(step)}>
          {step.content.map((block, index) => (
            <TurnBlock key={index} block={block} turn={step} run={run} />
          ))}
          {!USUAL_STOPS.includes(step.stopReason) && (
            <p class="muted">
              The reply stopped with <code>{step.stopReason}</code>. {step.refusal?.explanation}
            </p>
          )}
        </Item>
      );
    case "compaction":
      return <Compaction step={step} />;
    case "fault":
    case "lost": {
      const figures = step.estimatedCostUsd === undefined ? undefined : costText(step.estimatedCostUsd);
      return (
        <Item
          title={step.type === "fault" && step.withdraws ? "Tools withdrawn" : "Interrupted"}
          tone="bad"
          at={step.atMs}
          figures={figures}
        >
          <Text text={setbackText(step)} />
        </Item>
      );
    }
    case "steer":
      return (
        <Item title="Message to the run" tone="plain" at={step.atMs}>
          <Text text={step.texts.join("\n\n")} />
        </Item>
      );
    case "repair":
      return (
        <Item title="The answer did not fit the schema" tone="warn" at={step.atMs}>
          <Text text={step.text} />
        </Item>
      );
    case "retry":
      return (
        <Item title="Retried" tone="plain" at={step.atMs}>
          <p class="muted">
            The steps above come from <a href={runLink(step.of)}>the earlier run</a>, and were not paid for
            again.
          </p>
        </Item>
      );
  }
}

export function Transcript({
  run,
  steps,
  liveText,
}: {
  run: RunRecord;
  steps: TranscriptItem[];
  liveText: string;
}) {
  // Live text comes many times a second, and must not redraw all that is above it.
  const stored = useMemo(
    () => steps.map((step, index) => <StepItem key={index} step={step} run={run} />),
    [steps, run],
  );
  return (
    <ol class="steps">
      <Opening run={run} />
      {stored}
      {liveText && run.state === "running" && (
        <Item title="Writing" tone="busy">
          <div class="prose live" dir="auto">
            {liveText}
          </div>
        </Item>
      )}
    </ol>
  );
}
