import type { Doubt, Json, UnresolvedCall } from "@runlease/contract";
import { sha256 } from "../request/request-hash.js";
import type { AgentState, CallState } from "./agent-state.js";

/** Calls that were started and whose effect is unknown, if the run ended in this state. */
export const unresolvedCalls = (state: AgentState) => [
  ...state.unresolved,
  ...state.calls.filter((call) => call.idempotencyKey && !call.result && call.awaits?.kind !== "timer"),
];

/** Arguments less the differences that are mended before a tool runs: JSON in a string, and respelt names. */
function essence(value: Json): Json {
  if (typeof value === "string" && /^\s*[[{]/.test(value)) {
    try {
      return essence(JSON.parse(value));
    } catch {
      return value;
    }
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(essence);
  const plain = (name: string) => name.replace(/[^\w.-]/gu, "_");
  const entries = Object.entries(value).map(([name, item]) => [plain(name), essence(item)] as const);
  return { entries: entries.sort(([a], [b]) => (a < b ? -1 : 1)).map((entry) => [...entry]) };
}

/** A run is told of at most this many from other runs, the newest. */
const MAX_DOUBTS = 1000;

export const digestOf = ({ name, arguments: args }: Pick<CallState, "name" | "arguments">) =>
  sha256(JSON.stringify([name, essence(args)])).slice(0, 24);

/** Calls as another run is told of them: with no content, so that erasing this one leaves none behind. */
export const asDoubts = (calls: UnresolvedCall[]): Doubt[] =>
  calls.flatMap(({ idempotencyKey, ...call }) =>
    idempotencyKey ? { digest: digestOf(call), idempotencyKey } : [],
  );

/** Each once, or undefined if there are none. */
export function joinDoubts(...lists: (Doubt[] | undefined)[]): Doubt[] | undefined {
  const byKey = new Map(lists.flatMap((list = []) => list).map((doubt) => [doubt.idempotencyKey, doubt]));
  return byKey.size > 0 ? [...byKey.values()].slice(-MAX_DOUBTS) : undefined;
}

/** The key of the call of unknown outcome that this one asks for again, if any. */
export function repeatedKey({ unresolved, doubts = [] }: AgentState, call: CallState): string | undefined {
  if (unresolved.length + doubts.length === 0) return undefined;
  const known = [...asDoubts(unresolved.filter(({ name }) => name === call.name)), ...doubts];
  const wanted = digestOf(call);
  return known.find(({ digest }) => digest === wanted)?.idempotencyKey;
}

/** Whether a retry has yet to go on with some of its predecessor's children. */
export const hasChildrenToTakeUp = ({ calls }: AgentState) =>
  calls.some((call) => call.inheritedChild && !call.result);
