import type { KeySettings, Scope } from "@runlease/contract";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export type Caller = KeySettings & { spaces: string[] };

export const CallerContext = createContext<Caller>({ name: "", scopes: [], spaces: [] });

/** What the key may do. This only decides what is offered: the producer does the enforcing. */
export function useCaller() {
  const caller = useContext(CallerContext);
  const hasAllSpaces = caller.spaces.includes("*");
  return {
    ...caller,
    hasAllSpaces,
    seesFleet: hasAllSpaces && !caller.agents,
    homeSpace: hasAllSpaces ? "default" : (caller.spaces[0] ?? "default"),
    can: (scope: Scope) => caller.scopes.includes(scope) || caller.scopes.includes("admin"),
  };
}
