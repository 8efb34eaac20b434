import { createContext, Script } from "node:vm";
import type { Json, JsonSchema } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import type { Fault } from "./evaluate.js";
import { Evaluation, KEPT_FAULTS, OutOfSteps } from "./evaluate.js";
import { childPath } from "./keywords.js";
import { prepare } from "./prepare.js";
import type { SchemaGraph } from "./schema-graph.js";

/** About a millisecond or two. */
const QUICK_STEPS = 5000;
export const CHECK_LIMIT_MS = 1000;

export const UNCHECKED = `The value could not be checked against the schema within ${CHECK_LIMIT_MS} ms; make it shorter, and match each pattern exactly.`;
export const TOO_COMPLEX = "The value is too large or too deeply nested to check; simplify it.";

const MORE_FAULTS = "There are more faults than these.";

/** Whether the check that gave these faults ended before it had seen all of the value. */
export const isCutShort = (faults: string[]) =>
  [UNCHECKED, TOO_COMPLEX, MORE_FAULTS].includes(faults.at(-1) ?? "");

// The context isolates nothing. Its timeout is the only way to interrupt a regular expression.
const callTask = new Script("task()");
let timed: { task?: () => string[] } | undefined;

function describe({ path, text, alternative }: Fault) {
  const place = shorten(path.reduce<string>(childPath, ""), 120) || "the top level";
  return `At ${place}${alternative ? ` (alternative ${alternative})` : ""}: ${shorten(text, 300)}`;
}

function faultsWithin(graph: SchemaGraph, value: Json, steps: number): string[] {
  try {
    const { faults } = new Evaluation(graph, steps).of(graph.root, value);
    const shown = [...new Set(faults.slice(0, KEPT_FAULTS - 1).map(describe))];
    return faults.length === KEPT_FAULTS ? [...shown, MORE_FAULTS] : shown;
  } catch (error) {
    if (error instanceof RangeError) return [TOO_COMPLEX];
    throw error;
  }
}

const invalidSchema = (problem: string) => [`The schema is invalid ${problem}`];

/**
 * What is wrong with a value, in a few sentences for a model to repair from. Empty when valid. Undefined if
 * finding out could hold up the event loop.
 */
export function quickFaults(schema: JsonSchema, value: Json): string[] | undefined {
  const prepared = prepare(schema);
  if (!prepared.ok) return invalidSchema(prepared.problem);
  try {
    return prepared.graph.hasPatterns ? undefined : faultsWithin(prepared.graph, value, QUICK_STEPS);
  } catch (error) {
    if (error instanceof OutOfSteps) return undefined;
    throw error;
  }
}

/** The same for any schema, or undefined if the time runs out. It blocks its thread for that long. */
export function findFaults(schema: JsonSchema, value: Json, limitMs = CHECK_LIMIT_MS): string[] | undefined {
  const prepared = prepare(schema);
  if (!prepared.ok) return invalidSchema(prepared.problem);
  timed ??= createContext({});
  timed.task = () => faultsWithin(prepared.graph, value, Infinity);
  try {
    return callTask.runInContext(timed, { timeout: limitMs });
  } catch (error) {
    if (Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    timed.task = undefined;
  }
}

export function hasPatterns(schema: JsonSchema): boolean {
  const prepared = prepare(schema);
  return prepared.ok && prepared.graph.hasPatterns;
}
