import type { Json, JsonObject } from "@runlease/contract";
import { isJsonObject, listOf } from "@runlease/contract";
import type { Spend } from "./assertions.js";
import { ownFaults, propertyPatterns, wrongKind } from "./assertions.js";
import type { SchemaGraph } from "./schema-graph.js";
/** No more than this are ever held, however wrong the value is. */
export const KEPT_FAULTS = 9;

export interface Fault {
  /** From the value that was evaluated. */
  path: (string | number)[];
  text: string;
  /** The innermost branch of an `anyOf` or `oneOf` that it is about, from 1. */
  alternative?: number;
  /** The value has another type or constant, which is how a union tells its branches apart. */
  isWrongKind?: boolean;
}

export class OutOfSteps extends Error {}

/** What one subschema says of one value. */
class Outcome {
  readonly faults: Fault[] = [];
  /** The properties or items that it has evaluated, if the schema asks about the others anywhere. */
  readonly seen: Set<string | number> | undefined;

  constructor(keepsSeen: boolean) {
    this.seen = keepsSeen ? new Set() : undefined;
  }

  get isValid() {
    return this.faults.length === 0;
  }

  get isFull() {
    return this.faults.length >= KEPT_FAULTS;
  }

  add(fault: Fault) {
    if (!this.isFull) this.faults.push(fault);
  }

  say(text: string) {
    this.add({ path: [], text });
  }
}

/**
 * One check of a value. A reference's target judges each value once, so a recursive union takes time in
 * proportion to the value, where trying every branch anew at every level would multiply it.
 */
export class Evaluation {
  private readonly judged = new Map<string, Map<Json, Outcome>>();

  constructor(
    private readonly graph: SchemaGraph,
    private stepsLeft: number,
  ) {}

  private readonly spend: Spend = (steps) => {
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) throw new OutOfSteps();
  };

  of(node: Json | undefined, value: Json): Outcome {
    this.spend(1);
    const outcome = new Outcome(this.graph.hasUnevaluated);
    if (node === false) outcome.say("This is not allowed here; leave it out.");
    if (!isJsonObject(node)) return outcome;
    const text = wrongKind(node, value, this.spend);
    if (text) {
      outcome.add({ path: [], text, isWrongKind: true });
      return outcome;
    }
    for (const fault of ownFaults(node, value, this.spend)) {
      outcome.say(fault);
      if (outcome.isFull) return outcome;
    }
    this.inPlace(node, value, outcome);
    if (Array.isArray(value)) this.items(node, value, outcome);
    else if (isJsonObject(value)) this.properties(node, value, outcome);
    return outcome;
  }

  private referred(key: string, value: Json): Outcome {
    const known = this.judged.get(key) ?? new Map<Json, Outcome>();
    this.judged.set(key, known);
    const outcome = known.get(value) ?? this.of(this.graph.targets[key], value);
    known.set(value, outcome);
    return outcome;
  }

  /** Takes in what another schema said of the same value. */
  private merge(outcome: Outcome, other: Outcome) {
    for (const fault of other.faults) outcome.add(fault);
    this.spend((other.seen?.size ?? 0) / 5);
    for (const key of other.seen ?? []) outcome.seen?.add(key);
  }

  private part(node: Json | undefined, value: Json, key: string | number, outcome: Outcome) {
    if (node === undefined || outcome.isFull) return;
    outcome.seen?.add(key);
    for (const fault of this.of(node, value).faults) outcome.add({ ...fault, path: [key, ...fault.path] });
  }

  private inPlace(node: JsonObject, value: Json, outcome: Outcome) {
    if (typeof node.$ref === "string") this.merge(outcome, this.referred(node.$ref, value));
    for (const each of listOf(node.allOf)) this.merge(outcome, this.of(each, value));
    if (node.anyOf) this.union(listOf(node.anyOf), value, outcome, false);
    if (node.oneOf) this.union(listOf(node.oneOf), value, outcome, true);
    if (node.not !== undefined && this.of(node.not, value).isValid)
      outcome.say('Value matched "not" schema.');
    if (node.if === undefined) return;
    const condition = this.of(node.if, value);
    if (condition.isValid) this.merge(outcome, condition);
    this.merge(outcome, this.of(condition.isValid ? node.then : node.else, value));
  }

  private union(branches: Json[], value: Json, outcome: Outcome, isExclusive: boolean) {
    const failed: Outcome[] = [];
    let matches = 0;
    for (const branch of branches) {
      const own = this.of(branch, value);
      if (!own.isValid) failed.push(own);
      else {
        matches++;
        this.merge(outcome, own);
        if (!isExclusive && !outcome.seen) return;
      }
    }
    if (matches > 1 && isExclusive)
      outcome.say(`Value must fit exactly one of the alternatives, and fits ${matches}.`);
    if (matches > 0) return;
    // The faults of the branch that was meant are not to be crowded out by those of the others.
    const isMeant = ({ faults }: Outcome) =>
      !faults.some(({ isWrongKind, path }) => isWrongKind && path.length <= 1);
    const meant = failed.filter(isMeant);
    if (meant.length !== 1) outcome.say("Value must fit one of the alternatives, and fits none.");
    for (const [index, own] of failed.entries()) {
      if (outcome.isFull) return;
      if (meant.length > 0 && !isMeant(own)) continue;
      for (const fault of own.faults) outcome.add({ alternative: index + 1, ...fault, isWrongKind: false });
    }
  }

  private items(node: JsonObject, value: Json[], outcome: Outcome) {
    const isTuple = Array.isArray(node.items);
    const [first, rest] = isTuple
      ? [listOf(node.items), node.additionalItems]
      : [listOf(node.prefixItems), node.items];
    const count = rest === undefined ? Math.min(first.length, value.length) : value.length;
    for (let index = 0; index < count && !outcome.isFull; index++) {
      this.part(first[index] ?? rest, value[index] ?? null, index, outcome);
    }
    if (node.contains !== undefined) {
      const { minContains = 1, maxContains = Infinity } = node as Record<string, number | undefined>;
      const found = [...value.keys()].filter((index) => this.of(node.contains, value[index] ?? null).isValid);
      for (const index of found) outcome.seen?.add(index);
      if (found.length < minContains)
        outcome.say(`Array must have at least ${minContains} item(s) that fit "contains".`);
      if (found.length > maxContains)
        outcome.say(`Array must have at most ${maxContains} item(s) that fit "contains".`);
    }
    for (const [index, item] of node.unevaluatedItems === undefined ? [] : value.entries()) {
      if (!outcome.seen?.has(index)) this.part(node.unevaluatedItems, item, index, outcome);
    }
  }

  private properties(node: JsonObject, value: JsonObject, outcome: Outcome) {
    const { properties, patternProperties, propertyNames } = node;
    const patterns = isJsonObject(patternProperties) ? propertyPatterns(patternProperties, this.spend) : [];
    const entries = Object.entries(value);
    this.spend(entries.length / 5);
    for (const [name, item] of entries) {
      if (outcome.isFull) return;
      const declared = isJsonObject(properties) && Object.hasOwn(properties, name) ? [properties[name]] : [];
      for (const [pattern, schema] of patterns) if (pattern.test(name)) declared.push(schema);
      for (const schema of declared.length > 0 ? declared : [node.additionalProperties])
        this.part(schema, item, name, outcome);
      for (const { text } of propertyNames === undefined ? [] : this.of(propertyNames, name).faults) {
        outcome.add({ path: [name], text: `This property's name is not allowed. ${text}` });
      }
      for (const byName of [node.dependentSchemas, node.dependencies]) {
        if (isJsonObject(byName) && Object.hasOwn(byName, name))
          this.merge(outcome, this.of(byName[name], value));
      }
    }
    for (const [name, item] of node.unevaluatedProperties === undefined ? [] : entries) {
      if (!outcome.seen?.has(name)) this.part(node.unevaluatedProperties, item, name, outcome);
    }
  }
}
