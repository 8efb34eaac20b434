import fc from "fast-check";
import { expect, test } from "vitest";
import { ItemSplitter, MAX_ITEM_BYTES } from "./items.js";

function split(text: string, chunkBytes = 65_536) {
  const [bytes, splitter, items] = [Buffer.from(text), new ItemSplitter(), [] as any[]];
  for (let at = 0; at < bytes.length; at += chunkBytes)
    items.push(...splitter.push(bytes.subarray(at, at + chunkBytes)));
  return [...items, ...splitter.end()].map(({ line, bytes, problem }) => [
    line,
    problem ?? String(bytes).trim(),
  ]);
}

test("lines and arrays give the same requests, however they are saved and wherever chunks end", () => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\[]{},\n\r\u2028é😀 a') });
  const requests = fc.array(fc.record({ task: text, inputs: fc.dictionary(text, fc.array(text)) }));
  const saved = [
    fc.constantFrom("", "\ufeff", "\n "),
    fc.constantFrom("\n", "\r\n", "\r", "\n \t\n"),
  ] as const;
  const property = fc.property(
    requests,
    ...saved,
    fc.integer({ min: 1, max: 50 }),
    (given, start, newline, size) => {
      const forms = [
        given.map((item) => JSON.stringify(item)).join("\n"),
        JSON.stringify(given),
        JSON.stringify(given, null, 2),
      ];
      for (const form of forms) {
        const items = split(start + form.replaceAll("\n", newline), size);
        expect(items.map(([, item]) => JSON.parse(item))).toEqual(given);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  [
    '{"a\r\n\r\n{}',
    [
      [1, '{"a'],
      [3, "{}"],
    ],
  ],
  [
    "[\n{oops},\n{},\n]\n",
    [
      [2, "{oops}"],
      [3, "{}"],
    ],
  ],
  [
    "[1]\n{}",
    [
      [1, "1"],
      [2, "{}"],
    ],
  ],
  [
    '[{},\n{"a":1,\n{}]',
    [
      [1, "{}"],
      [2, expect.stringContaining("The array is not closed")],
    ],
  ],
  [
    "[{},\n",
    [
      [1, "{}"],
      [2, expect.stringContaining("The array is not closed")],
    ],
  ],
])("nothing in %j is dropped in silence", (text, items) => expect(split(text)).toEqual(items));

test("a line past the limit is refused alone", () => {
  expect(split(`${"x".repeat(MAX_ITEM_BYTES + 1)}\n{}`)).toEqual([
    [1, expect.stringContaining("the limit is")],
    [2, "{}"],
  ]);
});
