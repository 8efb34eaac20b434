import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findFaults, schemaProblem } from "@runlease/core/schema";
import { expect, test } from "vitest";
import { reference } from "./reference.js";

function score(draft, $schema) {
  const folder = reference("data/json-schema-suite", draft);
  const failed = [];
  let total = 0;
  for (const file of readdirSync(folder)) {
    for (const group of JSON.parse(readFileSync(join(folder, file), "utf8"))) {
      // The suite names the draft by its folder.
      const schema = typeof group.schema === "boolean" ? group.schema : { $schema, ...group.schema };
      const refused = schemaProblem(schema) !== undefined;
      for (const { data, valid } of group.tests) {
        total += 1;
        if (refused || (findFaults(schema, data).length === 0) !== valid) {
          failed.push({ group: `${file}: ${group.description}`, refused });
        }
      }
    }
  }
  return { total, failed };
}

test.each([
  ["draft2020-12", "https://json-schema.org/draft/2020-12/schema"],
  ["draft7", "http://json-schema.org/draft-07/schema#"],
])("%s: at least 98 percent of the suite passes, and no accepted schema is misjudged", (draft, $schema) => {
  const { total, failed } = score(draft, $schema);
  console.log(`${draft}: ${total - failed.length} of ${total}`, new Set(failed.map(({ group }) => group)));
  expect(total).toBeGreaterThan(800);
  expect(1 - failed.length / total).toBeGreaterThanOrEqual(0.98);
  expect(failed.filter(({ refused }) => !refused)).toEqual([]);
});
