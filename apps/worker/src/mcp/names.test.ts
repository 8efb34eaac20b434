import { expect, test } from "vitest";
import { toolNamer } from "./names.js";

test("names are valid, unique and independent of the order of listing", () => {
  const all = [
    ...["read", "a_b", "a.b", "a/b", "c.d", "own", "x".repeat(80), "x".repeat(81), "t_u"].map((tool) => ({
      server: "s",
      tool,
    })),
    { server: "s_t", tool: "u" },
    { server: "spawn", tool: "agent" },
  ];
  const names = all.map(toolNamer(all, ["s_own"]));
  expect(names).toEqual(expect.arrayContaining(["s_read", "s_a_b", "s_c_d"]));
  expect(new Set([...names, "s_own", "spawn_agent"]).size).toBe(all.length + 2);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
  expect(all.map(toolNamer(all.toReversed(), ["s_own"]))).toEqual(names);
});
