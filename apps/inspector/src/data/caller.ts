import type { KeySettings, Scope } from "@runlease/contract";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

export type Caller = Required<KeySettings>;

export const CallerContext = createContext<Caller>({ name: "", scopes: [], spaces: [] });

/** What the key may do. This only decides what is offered: the producer does the enforcing. */
export function useCaller() {
  const caller = useContext(CallerContext);
  const seesFleet = caller.spaces.includes("*");
  return {
    ...caller,
    seesFleet,
    homeSpace: seesFleet ? "default" : (caller.spaces[0] ?? "default"),
    can: (scope: Scope) => caller.scopes.includes(scope) || caller.scopes.includes("admin"),
  };
}
