import type { Block, Citation, Message } from "@runlease/contract";
import { isJsonObject, isText, shorten } from "@runlease/contract";

/** A record has the newest. The transcript has them all, each beside the text that it supports. */
const MAX_CITATIONS = 200;
const MAX_FIELD_CHARS = 2000;

/** Without what only the provider can read, and without empty fields. */
const shown = ({ encrypted_index: _, ...citation }: Citation) =>
  Object.fromEntries(
    Object.entries(citation)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [name, typeof value === "string" ? shorten(value, MAX_FIELD_CHARS) : value]),
  ) as Citation;

/** Each passage once. */
export function withCitations(known: Citation[] | undefined, content: Block[]): Citation[] | undefined {
  const given = content.flatMap(({ citations }) =>
    Array.isArray(citations) ? citations.filter(isJsonObject) : [],
  );
  const all = [...(known ?? []), ...(given as Citation[]).map(shown)];
  const distinct = new Map(all.map((citation) => [JSON.stringify(citation), citation]));
  return distinct.size > 0 ? [...distinct.values()].slice(-MAX_CITATIONS) : undefined;
}

/** A citation points to a document or a search result by its place, so it cannot outlast a compaction. */
export const withoutCitations = <Kind extends Message>(message: Kind): Kind => ({
  ...message,
  content: message.content.map((block) =>
    block.citations && isText(block) ? { type: "text", text: block.text } : block,
  ),
});

export const isCitable = ({ type, citations }: Block) =>
  type === "document" && isJsonObject(citations) && citations.enabled === true;

/** The provider takes a prompt only if all of its documents can be cited, or none. */
export const allCitable = <Kind extends Message>(message: Kind): Kind => ({
  ...message,
  content: message.content.map((block) =>
    block.type === "document" && !isCitable(block) ? { ...block, citations: { enabled: true } } : block,
  ),
});

export const citesDocument = ({ citations }: Block) =>
  Array.isArray(citations) && citations.some((citation) => Object(citation).document_index !== undefined);
