import { readdirSync, readFileSync } from "node:fs";
import { canonicalJson, toPlainJson } from "@runlease/contract";
import { expect, test } from "vitest";
import { reference } from "./reference.js";

const read = (side, file) => readFileSync(reference("data/rfc8785", side, file), "utf8");

test.each(readdirSync(reference("data/rfc8785/input")))("%s has its RFC 8785 form", (file) => {
  expect(canonicalJson(toPlainJson(JSON.parse(read("input", file))))).toBe(read("output", file));
});
