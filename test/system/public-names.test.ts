import { readFileSync } from "node:fs";
import { SETTINGS } from "@runlease/library/setup";
import * as runlease from "runlease";
import * as http from "runlease/http";
import * as testing from "runlease/testing";
import { expect, test } from "vitest";
import { buildDeclarations } from "../../scripts/declarations.mjs";
import { DIST } from "../../scripts/workspace.mjs";
import { signaturesOf } from "../compat/signatures.js";
import { flagsOf, metricsOf } from "../compat/surface.js";
import { onCleanup, tempDir } from "../support/cleanup.js";
import { startHttpApi } from "../support/http-api.js";
import { startRedis } from "../support/redis.js";

// Users' programs lean on all of this, so a snapshot may only grow. upgrade.test.ts holds the
// build to that, against the releases themselves.

const methodsOf = (object) =>
  Object.getOwnPropertyNames(Object.getPrototypeOf(object)).filter((name) => name !== "constructor");

/** Types leave nothing to see at run time, so their names are read from the entry. */
function typesOf(entry) {
  const source = readFileSync(new URL(`../../${entry}`, import.meta.url), "utf8");
  const lists = [...source.matchAll(/export type \{([^}]*)\}|[{,]\s*type (\w+)/g)];
  return lists.flatMap(([, list, one]) => (list ?? one).match(/\w+/g));
}

const PUBLIC_TYPES = ["apps/library/src/index.ts", "packages/contract/src/public-types.ts"].flatMap(typesOf);

const lines = (groups) =>
  Object.entries(groups)
    .flatMap(([prefix, names]) => (names as string[]).toSorted().map((name) => `${prefix}${name}\n`))
    .join("");

test("the exports", async () => {
  const client = runlease.createClient({ redis: (await startRedis()).url });
  onCleanup(() => client.close());
  const parts = Object.entries(client).map(([name, part]) => [`client.${name}.`, methodsOf(part)]);
  const text = lines({
    "runlease: ": Object.keys(runlease),
    "runlease: type ": [...new Set(PUBLIC_TYPES)],
    "runlease/http: ": Object.keys(http),
    "runlease/http: type ": typesOf("packages/client/src/http.ts"),
    "client.": methodsOf(client),
    ...Object.fromEntries(parts),
    "runlease/testing: ": Object.keys(testing),
    "runlease/testing: type ": typesOf("packages/simulator/src/entries/index.ts"),
    "reply.": Object.keys(testing.reply),
    "fault.": Object.keys(testing.fault),
  });
  await expect(text).toMatchFileSnapshot("../compat/snapshots/exports.txt");
});

test("the OpenAPI schema", async () => {
  const { call } = await startHttpApi({ redis: (await startRedis()).url });
  const { info: _, paths, components } = (await call("GET /openapi.json")).body;
  const entries = [...Object.entries(paths), ...Object.entries(components.schemas)];
  // A line for each route and shape, so that a diff names what changed.
  const text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  await expect(text).toMatchFileSnapshot("../compat/snapshots/openapi.jsonl");
});

test("the type signatures", async () => {
  const folder = tempDir();
  buildDeclarations(folder);
  const types = [
    ...PUBLIC_TYPES,
    ...["packages/client/src/http.ts", "packages/simulator/src/entries/index.ts"].flatMap(typesOf),
  ];
  const text = signaturesOf(folder, [...Object.keys(runlease), ...Object.keys(testing), ...types]);
  expect(text).not.toMatch(/^missing: /m);
  await expect(text).toMatchFileSnapshot("../compat/snapshots/signatures.txt");
});

test.each([
  ["flags", () => flagsOf(DIST)],
  ["metrics", () => metricsOf(DIST)],
  [
    "settings",
    () =>
      Object.entries(SETTINGS)
        .map(([option, [variable]]) => `${variable} ${option}`)
        .sort(),
  ],
])("the %s", async (name, namesOf) => {
  await expect(`${(await namesOf()).join("\n")}\n`).toMatchFileSnapshot(`../compat/snapshots/${name}.txt`);
});
