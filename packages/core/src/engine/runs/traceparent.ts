import type { SpanContext } from "@opentelemetry/api";
import { isSpanContextValid, TraceFlags, trace } from "@opentelemetry/api";

// Read and written here, not by the registered propagator: a producer with no SDK still passes a trace on,
// and what is stored must not depend on how one process is set up.
const TRACEPARENT = /^(?!ff)([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})(-.*)?$/;

/** The span that a W3C `traceparent` names. One that is not valid is ignored, as the standard asks. */
export function parseTraceparent(text: unknown): SpanContext | undefined {
  const match = typeof text === "string" && TRACEPARENT.exec(text);
  const [, version, traceId = "", spanId = "", flags = "", rest] = match || [];
  const span = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return isSpanContextValid(span) && !(version === "00" && rest) ? span : undefined;
}

/** What a new run is to continue: the given `traceparent` header, or else the active span. */
export function submitterTrace(header?: unknown): string | undefined {
  const span = parseTraceparent(header) ?? trace.getActiveSpan()?.spanContext();
  if (!span || !isSpanContextValid(span)) return undefined;
  return `00-${span.traceId}-${span.spanId}-0${span.traceFlags & TraceFlags.SAMPLED}`;
}
