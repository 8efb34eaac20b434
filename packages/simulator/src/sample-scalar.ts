import type { JsonObject } from "@runlease/contract";
import { patternSample } from "./sample-pattern.js";

const MAX_STRING_LENGTH = 100_000;

const numbersAt = (parts: JsonObject[], keyword: string) =>
  parts.map((part) => part[keyword]).filter((value) => typeof value === "number");
export const highest = (parts: JsonObject[], keyword: string) => Math.max(...numbersAt(parts, keyword));
export const lowest = (parts: JsonObject[], keyword: string) => Math.min(...numbersAt(parts, keyword));

const day = (n: number) => new Date(Date.UTC(2000, 0, 1 + n)).toISOString().slice(0, 10);
const url = (n: number) => `https://example.com/simulated/${n}`;
const uuid = (n: number) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;

const FORMATS = new Map<unknown, (variant: number) => string>([
  ["date-time", (n) => `${day(n)}T00:00:00Z`],
  ["date", day],
  ["time", (n) => `00:00:${String(n % 60).padStart(2, "0")}Z`],
  ["duration", (n) => `P${n + 1}D`],
  ["email", (n) => `simulated${n}@example.com`],
  ["hostname", (n) => `simulated${n}.example.com`],
  ["uri", url],
  ["url", url],
  ["uri-reference", url],
  ["iri", url],
  ["ipv4", (n) => `192.0.2.${n % 256}`],
  ["ipv6", (n) => `2001:db8::${n + 1}`],
  ["uuid", uuid],
  ["uuid4", uuid],
  ["json-pointer", (n) => `/simulated/${n}`],
]);

/** Strings to try, likeliest first. Different variants give different strings where they can. */
export function* stringSamples(parts: JsonObject[], name: string, variant: number): Generator<string> {
  const min = Math.min(MAX_STRING_LENGTH, Math.max(0, highest(parts, "minLength")));
  const max = lowest(parts, "maxLength");
  for (const { format } of parts) {
    const formatted = FORMATS.get(format);
    if (formatted) yield formatted(variant);
  }
  const plain = `${variant || ""} simulated ${name}`.trim().padEnd(min, ".").slice(0, max).toWellFormed();
  yield plain;
  for (const { pattern } of parts) {
    if (typeof pattern !== "string") continue;
    const shortest = patternSample(pattern, variant, 0);
    yield patternSample(pattern, variant, Math.max(min, 1) - shortest.length);
    yield shortest.padEnd(min, "a");
    yield shortest.padStart(min, "a");
  }
}

/** Numbers to try: near 1 where the bounds allow. */
export function* numberSamples(parts: JsonObject[], variant: number): Generator<number> {
  const low = Math.max(highest(parts, "minimum"), highest(parts, "exclusiveMinimum"));
  const high = Math.min(lowest(parts, "maximum"), lowest(parts, "exclusiveMaximum"));
  const step = numbersAt(parts, "multipleOf").reduce((product, each) => product * each, 1);
  const nearest = Math.ceil(Math.min(Math.max(1, low), high) / step);
  for (const offset of [variant, variant + 1, -variant, -variant - 1, -variant - 2]) {
    yield Number(((nearest + offset) * step).toPrecision(16));
  }
  if (Number.isFinite(low + high)) yield low + (high - low) / (variant + 2);
}
