import { shaped } from "../../redis/field-types.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import nowLua from "./now.lua";

const readNow = defineScript(nowLua, { args: {}, reply: shaped<number>(), isReadOnly: true });

export const shardTimeMs = (store: Store, shard: number) => store.run(shard, readNow, {});
