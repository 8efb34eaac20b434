import { findBody } from "../../engine/runs/older-runs.js";
import type { Store } from "../../redis/store.js";
import { readKeptRuns } from "./stored-sessions.js";

const isImported = (id: string) => id.startsWith("import_");

/** The user of each of one conversation's runs and imported parts. */
export async function ownersOf(store: Store, space: string, ids: string[]) {
  // An import replaces all that came before it, so its parts have one user.
  let importer: string | undefined;
  const first = ids.filter(isImported).slice(0, 1);
  for await (const { journal } of readKeptRuns(store, await store.shardOfSpace(space), first))
    importer = journal.find((entry) => entry.type === "import")?.userId;
  const owners = new Map<string, string | undefined>();
  for (const id of new Set(ids))
    owners.set(id, isImported(id) ? importer : (await findBody(store, id))?.request.userId);
  return owners;
}
