import type { Connection } from "./connection.js";
import type { Content } from "./content.js";
import type { Fields, Shape } from "./field-types.js";
import type { Slot } from "./keys.js";
import type { RedisLink } from "./redis-link.js";
import type { ExactArgs, LuaScript } from "./script.js";
import type { Troubles } from "./troubles.js";
/** As much of the store as its own parts use. */
export interface Runner {
  link: RedisLink;
  troubles: Troubles;
  /** Sends or fetches one piece of something large, when it is its turn. */
  transfer<Reply>(piece: () => Promise<Reply>): Promise<Reply>;
  key(slot: Slot, name: string): string;
  command<Reply>(slot: Slot, send: (redis: Connection) => Promise<Reply>): Promise<Reply>;
  run<Args extends Fields, Reply, Given extends Shape<Args>>(
    slot: Slot,
    script: LuaScript<Args, Reply>,
    args: ExactArgs<Args, Given>,
    content?: Content,
  ): Promise<Reply>;
}
