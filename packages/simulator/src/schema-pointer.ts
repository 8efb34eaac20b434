import { unescape as percentDecode } from "node:querystring";
import type { Json, JsonSchema } from "@runlease/contract";

/** What a local `$ref` such as `#/$defs/Order` points at. Undefined for any other kind of reference. */
export function resolvePointer(root: JsonSchema, ref: string): Json | undefined {
  const [head, ...steps] = percentDecode(ref).split("/");
  let node: Json | undefined = head === "#" ? root : undefined;
  for (const step of steps) {
    if (typeof node !== "object" || node === null) return undefined;
    node = Object.getOwnPropertyDescriptor(node, step.replaceAll("~1", "/").replaceAll("~0", "~"))?.value;
  }
  return node;
}
