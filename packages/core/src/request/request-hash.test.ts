import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRequest } from "./parse-request.js";
import { requestHash } from "./request-hash.js";

const hashOf = (request) => requestHash(parseRequest(request));
const seeded = { seed: 8785, numRuns: 200 };

const name = fc.stringMatching(/^[a-z]{1,8}$/);
const data = fc.dictionary(fc.string({ unit: "grapheme" }), fc.jsonValue({ maxDepth: 3 }), { maxKeys: 4 });
const hashed = {
  task: name,
  inputs: data,
  tools: fc.uniqueArray(name),
  space: name,
  piece: name,
  userId: name,
  context: data,
  model: name,
  system: name,
  effort: fc.constantFrom("low", "high"),
  sessionId: name,
  maxConfidentiality: fc.array(name),
  dedupeKey: name,
  resultSchema: fc.record({ description: name }),
  attachments: fc.array(fc.record({ name, mediaType: fc.constant("image/png"), data: fc.constant("AAAA") })),
};
const requests = fc.record(hashed, { requiredKeys: ["task"] });

function withKeysReversed(value) {
  if (Array.isArray(value)) return value.map(withKeysReversed);
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withKeysReversed(item)]);
  return Object.fromEntries(entries.reverse());
}

test("the hash is the SHA-256 of the canonical form, with four defaults and sorted tools", () => {
  const canonical =
    '{"inputs":{},"piece":"default","resultSchema":{"type":"string"},"space":"default","task":"é","tools":["a","b"]}';
  expect(hashOf({ task: "é", tools: ["b", "a"] })).toBe(createHash("sha256").update(canonical).digest("hex"));
});

test("the order of keys and of tools, and a trip through JSON, change nothing", () => {
  const property = fc.property(requests, (request) => {
    const respelled = { ...withKeysReversed(request), tools: request.tools?.toReversed() };
    expect(hashOf(JSON.parse(JSON.stringify(respelled)))).toBe(hashOf(request));
  });
  fc.assert(property, seeded);
});

test("how a run is to be carried out changes nothing", () => {
  const manner = fc.record({
    limits: fc.record({ maxTurns: fc.integer({ min: 1 }) }),
    deadline: fc.constant("2030-01-01T00:00:00Z"),
    priority: fc.constantFrom("high", "low"),
    pool: name,
    group: name,
    callbackUrl: fc.constant("https://example.com/done"),
    metadata: data,
    reuse: fc.constantFrom("any", "live"),
  });
  fc.assert(
    fc.property(requests, manner, (request, how) => hashOf({ ...request, ...how }) === hashOf(request)),
    seeded,
  );
});

test.each(Object.keys(hashed))("another %s is another hash", (field) => {
  const property = fc.property(requests, hashed[field], hashed[field], (request, one, other) => {
    fc.pre(JSON.stringify(one).length !== JSON.stringify(other).length);
    return hashOf({ ...request, [field]: one }) !== hashOf({ ...request, [field]: other });
  });
  fc.assert(property, { ...seeded, numRuns: 20 });
});

test("no tools and the default tools are different work", () => {
  expect(hashOf({ task: "x", tools: [] })).not.toBe(hashOf({ task: "x" }));
});
