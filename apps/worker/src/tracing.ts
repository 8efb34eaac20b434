import type { Attributes, Context, Span } from "@opentelemetry/api";
import { context, diag, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { poolOf, promptTokens } from "@runlease/contract";
import type { AgentHost, AgentTool, ClaimedRun, Exit, Model, ModelOutcome } from "@runlease/core/agent";
import { findRun, parseTraceparent } from "@runlease/core/engine";
import type { RunFields, Store } from "@runlease/core/redis";

// Spans follow OpenTelemetry's GenAI conventions. They hold names, ids, counts and codes. An error's message
// can quote content, so only its type is recorded.
const PROVIDER = { "gen_ai.provider.name": "anthropic" };
const ERROR_TYPE = "error.type";

/** The user's SDK runs inside these calls, and a fault in it must not lose a paid reply or a tool's result. */
function quietly<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch (error) {
    diag.error("runlease could not record a span", error);
    return undefined;
  }
}

interface SpanPlan<Result> {
  operation: "invoke_agent" | "chat" | "execute_tool";
  subject: string;
  attributes: Attributes;
  describe(result: Result): Attributes | Promise<Attributes>;
}

function end(span: Span, attributes: Attributes): void {
  quietly(() => {
    span.setAttributes(attributes);
    if (attributes[ERROR_TYPE]) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end();
  });
}

/** `work` is given the span's context only if the span is being recorded. */
async function inSpan<Result>(
  parent: Context,
  { operation, subject, attributes, describe }: SpanPlan<Result>,
  work: (recorded?: Context) => Promise<Result>,
): Promise<Result> {
  const options = {
    kind: operation === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL,
    attributes: { "gen_ai.operation.name": operation, ...attributes },
  };
  const span = quietly(() =>
    trace.getTracer("runlease").startSpan(`${operation} ${subject}`, options, parent),
  );
  if (!span) return context.with(parent, work);
  const inside = trace.setSpan(parent, span);
  if (!span.isRecording()) return context.with(inside, work);
  try {
    const result = await context.with(inside, () => work(inside));
    end(span, await describe(result));
    return result;
  } catch (error) {
    end(span, { [ERROR_TYPE]: error instanceof Error ? error.name : "_OTHER" });
    throw error;
  }
}

function describeCall(outcome: ModelOutcome): Attributes {
  const { counts, simulated } = outcome;
  return {
    ...(outcome.kind === "reply"
      ? { "gen_ai.response.model": outcome.model, "gen_ai.response.finish_reasons": [outcome.stopReason] }
      : { [ERROR_TYPE]: outcome.type }),
    // The conventions count cached tokens as input too.
    "gen_ai.usage.input_tokens": counts && promptTokens(counts),
    "gen_ai.usage.cache_read.input_tokens": counts?.cacheRead,
    "gen_ai.usage.cache_creation.input_tokens": counts?.cacheWrite,
    // The SDK's own spans use this name for the same count.
    "gen_ai.usage.cache_write.input_tokens": counts?.cacheWrite,
    "gen_ai.usage.output_tokens": counts?.output,
    "gen_ai.usage.reasoning.output_tokens": counts?.reasoning,
    "runlease.simulated": simulated || undefined,
  };
}

function tracedModel(inner: Model, parent: Context): Model {
  return {
    countTokens: (prompt, signal) => inner.countTokens(prompt, signal),
    call(prompt, call) {
      const attributes = {
        ...PROVIDER,
        "gen_ai.request.model": prompt.model,
        "gen_ai.request.max_tokens": call.maxTokens,
        "gen_ai.request.reasoning.level": prompt.effort,
      };
      return inSpan(
        parent,
        { operation: "chat", subject: prompt.model, attributes, describe: describeCall },
        () => inner.call(prompt, call),
      );
    },
  };
}

function tracedTool(inner: AgentTool, parent: Context): AgentTool {
  const { name } = inner.definition;
  return {
    ...inner,
    run: (args, toolContext) =>
      inSpan(
        parent,
        {
          operation: "execute_tool",
          subject: name,
          attributes: { "gen_ai.tool.name": name, "runlease.idempotency_key": toolContext.idempotencyKey },
          describe: (ran) => ({
            [ERROR_TYPE]: ran.kind !== "result" ? ran.kind : ran.isError ? "tool_error" : undefined,
          }),
        },
        () => inner.run(args, toolContext),
      ),
  };
}

const tracedHost = (host: AgentHost, parent: Context): AgentHost => ({
  ...host,
  model: tracedModel(host.model, parent),
  tools: new Map([...host.tools].map(([name, tool]) => [name, tracedTool(tool, parent)])),
});

/** A script may end a run otherwise than its holder asked, as after a cancel, so the outcome is read back. */
async function describeExit(store: Store, runRef: string, { kind }: Exit): Promise<Attributes> {
  const ended =
    kind === "ended" ? await findRun(store, runRef).catch(store.troubles.reporter("trace")) : undefined;
  return {
    "runlease.exit": kind,
    "runlease.run.outcome": ended?.fields.state,
    [ERROR_TYPE]: kind === "lost" ? "lease_lost" : ended?.fields.stop,
  };
}

/**
 * Runs one claim in an `invoke_agent` span under the submitter's. With no SDK, or in a trace that is not
 * sampled, `drive` gets the host as it is, so calls and tools pay nothing.
 */
export function traceClaim(
  { store, run, fields, host }: { store: Store; run: ClaimedRun; fields: RunFields; host: AgentHost },
  drive: (host: AgentHost) => Promise<Exit>,
): Promise<Exit> {
  const submitter = parseTraceparent(fields.trace);
  // Not the active context, which is that of whatever started the worker.
  const parent = submitter ? trace.setSpanContext(ROOT_CONTEXT, submitter) : ROOT_CONTEXT;
  const attributes = {
    ...PROVIDER,
    "gen_ai.agent.name": fields.agent ?? fields.piece,
    "gen_ai.agent.version": run.agent?.version,
    "gen_ai.conversation.id": fields.session,
    "runlease.run.ref": run.runRef,
    "runlease.run.parent_ref": fields.parent,
    "runlease.run.attempt": fields.attempts,
    "runlease.space": fields.space,
    "runlease.pool": poolOf(fields.pool),
  };
  const describe = (exit: Exit) => describeExit(store, run.runRef, exit);
  return inSpan(
    parent,
    { operation: "invoke_agent", subject: fields.agent ?? fields.piece, attributes, describe },
    (recorded) => drive(recorded ? tracedHost(host, recorded) : host),
  );
}
