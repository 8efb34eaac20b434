import { createHash } from "node:crypto";
import { MAX_TOOL_NAME_CHARS, SPAWN_TOOL_NAME } from "../config/tool.js";

export interface ListedName {
  server: string;
  tool: string;
}

const DIGEST_CHARS = 8;

const joined = ({ server, tool }: ListedName) => `${server}_${tool}`;
const plainName = (listed: ListedName) => joined(listed).replace(/[^\w-]/gu, "_");

/**
 * Gives each tool a name that the provider accepts. It does not depend on the order of listing, since a
 * journalled call or an approval must mean the same tool on every worker.
 */
export function toolNamer(all: ListedName[], ownNames: string[]) {
  return (listed: ListedName) => {
    const name = plainName(listed);
    const isRespelled = name !== joined(listed);
    const rivals = all.filter((other) => (isRespelled ? plainName(other) : joined(other)) === name);
    const isTaken = rivals.length > 1 || ownNames.includes(name) || name === SPAWN_TOOL_NAME;
    if (!isTaken && name.length <= MAX_TOOL_NAME_CHARS) return name;
    const digest = createHash("sha256").update(`${listed.server}/${listed.tool}`).digest("hex");
    return `${name.slice(0, MAX_TOOL_NAME_CHARS - DIGEST_CHARS - 1)}_${digest.slice(0, DIGEST_CHARS)}`;
  };
}
