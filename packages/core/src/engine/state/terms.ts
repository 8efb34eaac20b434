import type { Tag } from "@runlease/contract";
import type { Codec } from "../../redis/codec.js";
import { UnreadableError } from "../../redis/codec.js";
import type { Store } from "../../redis/store.js";

// A term is a tag or a user as it is looked up: a digest, which is keyed where encryption is on. Each function gives
// one for every key, since what is stored may be under any of them. The first is the one to write.

/** No tag's name has a colon. */
export const USER = ":user";

export const termsOf = (codec: Codec, tag: Tag) => codec.digests(JSON.stringify(tag));
export const userTerms = (codec: Codec, userId: string) => termsOf(codec, [USER, userId]);
export const nameTerms = (codec: Codec, name: string) => codec.digests(JSON.stringify([name]));

/** A process without the keys would look for the wrong terms, and find nothing. */
export function checkKeys({ agreement }: Store): void {
  if (!agreement.lacksKeys) return;
  throw new UnreadableError(
    "This deployment has used encryption keys, without which users and tags cannot be looked up. Set RUNLEASE_ENCRYPTION_KEYS.",
  );
}

/** For a fork that holds the words of a user, or of a conversation, by its digest. It serves only erasure. */
export const heardTerm = (digest: string) => `heard:${digest}`;

// Bound to no run, since a script adds a tag to an equal one.
export const encodeTag = (codec: Codec, term: string, tag: Tag) => codec.encode(tag, `${term}:tag`);
export const decodeTag = (codec: Codec, term: string, stored: string) =>
  codec.decode<Tag>(stored, `${term}:tag`);

/** Takes apart the members that tags.lua has stored, in the order in which they were added. */
export const storedTags = (members: string[]) =>
  members
    .map((member) => /^#(\d+) (\S+) (.*)$/s.exec(member) ?? [])
    .sort(([, a], [, b]) => Number(a) - Number(b))
    .map(([, , term = "", content = ""]) => ({ term, content }));

/** Each once, though it may have been added under two keys. */
export function decodeTags(codec: Codec, members: string[]): Tag[] {
  const tags = storedTags(members).flatMap(({ term, content }) =>
    content ? [decodeTag(codec, term, content)] : [],
  );
  return [...new Map(tags.map((tag) => [tag.join(":"), tag])).values()];
}
