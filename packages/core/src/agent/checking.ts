import type { Json, JsonSchema } from "@runlease/contract";
import type { Checker } from "./ports.js";
/** What is wrong with a value, however long the wait for the slow checker is. */
export const faultsIn = async (checker: Checker, schema: JsonSchema, value: Json): Promise<string[]> =>
  (await checker.check(schema, value)) ?? checker.checkSlowly(schema, value);

/** The same for a run, which holds a slot: undefined if the check is slow and others are waiting for one already. */
export async function faultsIfRoom(
  checker: Checker,
  schema: JsonSchema,
  value: Json,
): Promise<string[] | undefined> {
  const quick = await checker.check(schema, value);
  const release = !quick && checker.slowShare.take();
  return release ? checker.checkSlowly(schema, value).finally(release) : quick;
}
