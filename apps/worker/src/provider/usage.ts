import type Anthropic from "@anthropic-ai/sdk";
import type { TokenCounts } from "@runlease/contract";

type Figures = Partial<
  Anthropic.MessageDeltaUsage & Pick<Anthropic.Usage, "cache_creation" | "inference_geo">
>;

/** The top-level counts leave out the provider's own inner calls, such as a compaction. */
export type ReportedUsage = Figures & { iterations?: (Figures & { type?: string })[] | null };

const FIELDS = {
  input: "input_tokens",
  cacheRead: "cache_read_input_tokens",
  cacheWrite: "cache_creation_input_tokens",
  output: "output_tokens",
} as const;

/** Usage is cumulative, so each reported count replaces the last. It changes `counts`, and returns it. */
export function withUsage(counts: TokenCounts, usage: ReportedUsage | undefined): TokenCounts {
  const set = (name: keyof TokenCounts, value: unknown) => {
    if (typeof value === "number") counts[name] = value;
  };
  const iterations =
    Array.isArray(usage?.iterations) && usage.iterations.length > 0 ? usage.iterations : undefined;
  for (const name of ["input", "cacheRead", "cacheWrite", "output"] as const) {
    set(name, iterations?.reduce((sum, each) => sum + (each[FIELDS[name]] ?? 0), 0) ?? usage?.[FIELDS[name]]);
  }
  set("cacheWrite1h", usage?.cache_creation?.ephemeral_1h_input_tokens);
  set("reasoning", usage?.output_tokens_details?.thinking_tokens);
  // Only `message_start` splits the writes by lifetime, so the split can outgrow a later total.
  if (counts.cacheWrite1h) counts.cacheWrite1h = Math.min(counts.cacheWrite1h, counts.cacheWrite ?? Infinity);
  return counts;
}
