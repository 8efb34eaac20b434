import fc from "fast-check";
import { expect, test } from "vitest";
import { toolContent } from "./content.js";
import { errorOutcome, valueOutcome } from "./output.js";

const png = (size = 12) => Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex")], size);
const image = (size) => ({ type: "image", data: png(size), mimeType: "image/png" });
const data = png().toString("base64");
const imageBlock = { type: "image", source: { type: "base64", media_type: "image/png", data } };
const text = (words) => ({ type: "text", text: words });
const sent = (value) => valueOutcome(value, 1000).content;

test.each([
  ["as it is", "as it is"],
  [{ id: 1n, tags: new Set(["a"]), by: new Map([["k", 1]]) }, '{"id":"1","tags":["a"],"by":{"k":1}}'],
  [null, "null"],
  [undefined, "The tool ran and returned nothing."],
  [" \n", "The tool ran and returned nothing."],
  ["\ud800", "\ufffd"],
  [{ content: [text("a"), text("b")] }, "a\nb"],
  [{ id: 7, content: [text("a")] }, '{"id":7,"content":[{"type":"text","text":"a"}]}'],
  [[text("a")], '[{"type":"text","text":"a"}]'],
])("a result is sent as text: %#", (value, content) => {
  expect(valueOutcome(value, 1000)).toEqual({ kind: "result", content, isError: false });
});

test("a result that JSON cannot hold says that the tool ran", () => {
  const loop = {};
  loop.self = loop;
  for (const value of [loop, () => 1]) {
    expect(valueOutcome(value, 1000)).toMatchObject({
      isError: false,
      content: expect.stringContaining("did run"),
    });
  }
});

test.each([
  [new Error("declined"), "declined"],
  [{ code: 402 }, '{"code":402}'],
  [new Error(""), "The tool failed and gave no message."],
  [undefined, "The tool failed and gave no message."],
])("an error is never empty: %#", (error, content) => {
  expect(errorOutcome(error, 1000)).toEqual({ kind: "result", content, isError: true });
});

test("10 MB is cut with a marker, in a result and in an error", () => {
  const big = "😀".repeat(2_500_000);
  const expected = "😀😀\n[Output truncated: 9999992 more bytes were cut, past the limit of 10.]";
  expect(valueOutcome(big, 10).content).toBe(expected);
  expect(errorOutcome(new Error(big), 10).content).toBe(expected);
});

test("wherever the cut lands, the text is a well-formed prefix and the marker accounts for the rest", () => {
  const words = fc.string({ unit: fc.constantFrom("a", "é", "€", "😀", "\ud83d"), minLength: 1 });
  const law = (value, maxBytes) => {
    const { content } = valueOutcome(value, maxBytes);
    const [kept, cut = "0"] = content.split(/\n?\[Output truncated: /);
    expect(value.toWellFormed().startsWith(kept) && content.isWellFormed()).toBe(true);
    expect(Buffer.byteLength(kept)).toBeLessThanOrEqual(maxBytes);
    expect(Buffer.byteLength(kept) + Number.parseInt(cut, 10)).toBe(Buffer.byteLength(value));
  };
  fc.assert(fc.property(words, fc.integer({ min: 1, max: 30 }), law), { seed: 9, numRuns: 500 });
});

test.each([
  [toolContent(["Chart", "", image()])],
  [{ content: [text("Chart"), { type: "image", data, mimeType: "image/jpeg" }] }],
  [[text("Chart"), imageBlock, text(" ")]],
])("images become the provider's blocks, typed by their bytes: %#", (value) => {
  expect(sent(value)).toEqual([text("Chart"), imageBlock]);
});

test("an image that the provider would refuse becomes a note", () => {
  expect(sent(toolContent([{ type: "image", data: btoa("<svg/>"), mimeType: "image/svg+xml" }]))).toMatch(
    "not a PNG",
  );
  expect(sent(toolContent([image(3_750_001)]))).toMatch("exceed the limit");
  const kinds = (blocks) => sent(toolContent(blocks)).map(({ type }) => type);
  expect(kinds(Array(3).fill(image(3_750_000)))).toEqual(["image", "image", "text"]);
  expect(kinds(Array(25).fill(image()))).toHaveLength(21);
  expect(valueOutcome({ content: [image()], isError: true }, 1000)).toMatchObject({
    isError: true,
    content: expect.stringContaining("only text"),
  });
});
