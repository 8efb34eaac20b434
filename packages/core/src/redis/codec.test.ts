import { expect, test } from "vitest";
import { Codec, UnreadableError } from "./codec.js";

const secret = (fill) => Buffer.alloc(32, fill).toString("base64");
const codec = new Codec(`k1:${secret(1)}`);
const value = { text: "Grüße 🙂", list: [] };

test("equal values are sealed differently, and open under any listed key", () => {
  const sealed = codec.encode(value, "run:request");
  expect(codec.encode(value, "run:request")).not.toBe(sealed);
  expect(new Codec(` k2:${secret(2)}, k1:${secret(1)}\n`).decode(sealed, "run:request")).toEqual(value);
});

test("content that was moved, altered or cut does not open", () => {
  const sealed = codec.encode(value, "run:request");
  const altered = sealed.slice(0, 30) + (sealed[30] === "A" ? "B" : "A") + sealed.slice(31);
  expect(() => codec.decode(sealed, "other:request")).toThrow(UnreadableError);
  for (const stored of [altered, sealed.slice(0, -8), "enc1:k1:"]) {
    expect(() => codec.decode(stored, "run:request")).toThrow(UnreadableError);
  }
});

test("text that looks sealed is still only text", () => {
  const plain = new Codec();
  expect(plain.decode(plain.encode("enc1:k1:AAAA", "p"), "p")).toBe("enc1:k1:AAAA");
});

test.each([
  [secret(1), "key 1"],
  [`k1:${secret(1)},k2:c2hvcnQ=`, "key 2"],
  [`k1:${secret(1)},k1:${secret(2)}`, '"k1"'],
])("a bad key list is refused without quoting a key: %#", (keys, named) => {
  expect(() => new Codec(keys)).toThrow(named);
  expect(() => new Codec(keys)).not.toThrow(secret(1));
});
