import { reply } from "runlease/testing";

/** About `tokens` of text, by the simulated API's count, that starts with `mark`. */
export const filler = (mark: string, tokens: number) => `${mark} `.padEnd(tokens * 4, "lorem ipsum ");

export const sentText = ({ body }) => JSON.stringify(body.messages);

/** Reads page 1, 2 and so on, saying `talkTokens` before each, and then answers. */
export const reading =
  (pages: number, { talkTokens = 0, summary = () => "Pages were read." as any } = {}) =>
  (request) => {
    if (request.isSummary) return summary(request);
    const page = request.exchangeTurn;
    if (page > pages) return "Done.";
    const talk = talkTokens > 0 ? [{ type: "text" as const, text: filler(`TALK-${page}`, talkTokens) }] : [];
    return reply.blocks([...talk, { type: "tool_use", name: "read", input: { page } }]);
  };

export const readTool = (tokens: number) => ({ execute: ({ page }: any) => filler(`PAGE-${page}`, tokens) });

/** What the default model's list prices make of a bill, in USD. */
export function sonnetUsd({ input, cacheRead, cacheWrite, output, searches = 0, ...more }: any): number {
  const { cacheWrite1h = 0, batch } = more;
  const writes = (cacheWrite - cacheWrite1h) * 2.5 + cacheWrite1h * 4;
  const live = (input * 2 + cacheRead * 0.1 + writes + output * 10) / 1e6 + searches * 0.01;
  return batch ? live - sonnetUsd({ ...batch, searches: 0 }) / 2 : live;
}
