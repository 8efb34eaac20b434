/**
 * A model's id on Anthropic's own API, without its date. Clouds and gateways wrap it, as in
 * `us.anthropic.claude-haiku-4-5-20251001-v1:0`, `claude-haiku-4-5@20251001` and `anthropic/claude-haiku-4.5`.
 */
export function plainModel(id: string): string {
  const [, name] =
    /(?:^|\/|anthropic\.)(claude-[a-z]+-\d+(?:[-.]\d{1,2})?)(?:-\d{8})?(?:-v\d+(?::\d+)?)?(?:@\w+)?$/.exec(
      id,
    ) ?? [];
  return name?.replace(".", "-") ?? id;
}

/** A longer prompt is refused, and so not billed. No known model takes more than a million tokens. */
export function contextTokensOf(id: string): number | undefined {
  const model = plainModel(id);
  if (/^claude-(opus|haiku)-4-5$/.test(model)) return 200_000;
  return /^claude-[a-z]+-(4|5)\b/.test(model) ? 1_000_000 : undefined;
}

export const DEFAULT_MODEL = "claude-sonnet-5-6";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];
