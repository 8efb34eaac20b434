import { NUMBER, optional, shaped, TEXT, textOf } from "../../redis/field-types.js";
import { GLOBAL } from "../../redis/keys.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import type { Listener } from "../../redis/subscriptions.js";
import prefixLua from "./prefix.lua";

const prefix = defineScript(prefixLua, {
  args: {
    action: textOf<"enter" | "warm" | "abandon">(),
    digest: TEXT,
    holder: optional(TEXT),
    forMs: optional(NUMBER),
  },
  reply: shaped<[status: "first" | "wait" | "warm", forMs: number]>(),
});

/** Makes `holder` the first, for `forMs`, unless another is or the prefix is warm. */
export const enterPrefix = (store: Store, digest: string, holder: string, forMs: number) =>
  store.run(GLOBAL, prefix, { action: "enter", digest, holder, forMs });

export const markPrefixWarm = (store: Store, digest: string, forMs: number) =>
  store.run(GLOBAL, prefix, { action: "warm", digest, forMs });

export const abandonPrefix = (store: Store, digest: string, holder: string) =>
  store.run(GLOBAL, prefix, { action: "abandon", digest, holder });

/** The listener gets the digest of a prefix that has become warm, or has lost its first call. */
export const subscribeToPrefixes = (store: Store, listener: Listener) =>
  store.subscriptions.subscribe(store.key(GLOBAL, "prefixes"), listener);
