import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { checkConfig } from "./config.js";
import { loadConfig } from "./load.js";

const folder = mkdtempSync(join(tmpdir(), "runlease-config-"));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, source) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, source);
  return file;
}

test.each(["ts", "js", "mjs"])(
  "loads .%s with a BOM and CRLF, where nothing is installed",
  async (extension) => {
    write("name.ts", 'export const name: string = "refund";');
    const lines = [
      '\ufeffimport { defineConfig, defineTool } from "runlease";',
      'import { z } from "zod";',
      'import { name } from "./name.ts";',
      "const system = await Promise.resolve(`a",
      "b`);",
      "const tool = defineTool({ name, inputSchema: z.object({ cents: z.int() }), execute() {} });",
      "export default defineConfig({ system, tools: [tool] });",
    ];
    const config = checkConfig(await loadConfig(write(`config.${extension}`, lines.join("\r\n"))));
    expect(config.system).toBe("a\nb");
    expect(config.tools[0]).toMatchObject({
      name: "refund",
      inputSchema: { jsonSchema: { required: ["cents"] } },
    });
  },
);

test("a package installed beside the config wins over the worker's", async () => {
  write("own/node_modules/zod/index.js", 'exports.z = "own";');
  const file = write("own/config.ts", 'import { z } from "zod"; export default { system: z };');
  expect(await loadConfig(file)).toEqual({ system: "own" });
});

test("module.exports works, and so does an empty config", async () => {
  expect(await loadConfig(write("plain.js", "export default {};"))).toEqual({});
  expect(await loadConfig(write("common.js", 'module.exports = { model: "m" };'))).toEqual({ model: "m" });
});

test.each([
  ["missing.ts", undefined, /missing\.ts: there is no readable file/],
  ["config.json", "{}", /must be a \.ts/],
  ["syntax.ts", "export default {", /syntax\.ts:1/],
  ["throws.mjs", 'throw new Error("no database");', /no database/],
  ["imports.ts", 'import "./gone.js"; export default {};', /gone\.js/],
  ["named.ts", "export const tools = [];", /no default export/],
  ["named.mjs", "export const tools = [];", /no default export/],
  ["empty.js", "", /no default export/],
])("%s fails with the cause", async (name, source, message) => {
  const file = source === undefined ? join(folder, name) : write(name, source);
  await expect(loadConfig(file)).rejects.toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringMatching(message),
  });
});
