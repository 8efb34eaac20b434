import { RunleaseError, runNotFound } from "@runlease/contract";
import type { ReadOptions } from "../../engine/runs/read-runs.js";
import { findPlace, findRun } from "../../engine/runs/read-runs.js";
import { isNotFound } from "../../engine/runs/snapshots.js";
import type { Store } from "../../redis/store.js";
import type { Archive } from "./archive.js";

// Callers' reads fall through to the archive. Workers read Redis alone, so that no run waits for it.

export type Archived = Store & { readonly archive?: Archive };

export const findAnywhere = async (store: Archived, id: string, options?: ReadOptions) =>
  (await findRun(store, id, options)) ?? store.archive?.read(id, options);

export async function readAnywhere(store: Archived, id: string, options?: ReadOptions) {
  const run = await findAnywhere(store, id, options);
  if (!run) throw runNotFound(String(id));
  return run;
}

export const placeAnywhere = async (store: Archived, id: string) =>
  (await findPlace(store, id)) ?? store.archive?.placeOf(id);

/** For the failure of something that needs the run in Redis. One that has left is not said to be missing. */
export const unlessArchived =
  (store: Archived, id: string) =>
  async (error: unknown): Promise<never> => {
    if (!isNotFound(error) || (await findPlace(store, id)) || !(await store.archive?.placeOf(id)))
      throw error;
    throw new RunleaseError(
      "CONFLICT",
      `${id} has ended, and is now only in the archive. To go on from it, fork it.`,
    );
  };
