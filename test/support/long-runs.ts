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
export const sonnetUsd = ({ input, cacheRead, cacheWrite, output, searches = 0 }) =>
  (input * 2 + cacheRead * 0.1 + cacheWrite * 2.5 + output * 10) / 1e6 + searches * 0.01;
