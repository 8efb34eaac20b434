import { RunleaseError } from "../run/errors.js";
import { parseInput } from "../run/input.js";
import type { RunRecord } from "../run/record.js";
import { cancelGroup, type Group, readGroup } from "../store/groups.js";
import { allRuns } from "../store/read-runs.js";
import type { Store } from "../store/store.js";
import { type InSpace, ownedName } from "./queries.js";
import { type RetryOptions, retry, retrySchema } from "./submitting.js";

const RETRIES_AT_ONCE = 20;

export class GroupsClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async get(group: string, options?: InSpace): Promise<Group> {
    const { space, id } = ownedName(group, options);
    return readGroup(this.#store, space, id);
  }

  /** Cancels the group's live runs, except those that others also asked for. */
  async cancel(group: string, options?: InSpace): Promise<Group> {
    const { space } = await this.get(group, options);
    await cancelGroup(this.#store, space, group);
    return this.get(group, { space });
  }

  /** Retries the failed runs. Each successor takes its predecessor's place in the group. */
  async retry(group: string, options: InSpace & RetryOptions = {}): Promise<Group & { retried: number }> {
    const { space: given, ...changes } = options;
    parseInput(retrySchema, changes);
    const { space } = await this.get(group, { space: given });
    let retried = 0;
    const retryOne = async ({ runRef }: { runRef: string }) => {
      try {
        if (!(await retry(this.#store, runRef, changes, { group })).deduplicated) retried++;
      } catch (error) {
        // It was deleted after it was listed.
        if (!(error instanceof RunleaseError && error.code === "NOT_FOUND")) throw error;
      }
    };
    for await (const runs of allRuns(this.#store, { space, group, state: "failed" })) {
      while (runs.length > 0) await Promise.all(runs.splice(0, RETRIES_AT_ONCE).map(retryOne));
    }
    return { ...(await this.get(group, { space })), retried };
  }

  /** Every record as it stands, newest first, read a page at a time. */
  async *results(group: string, options?: InSpace): AsyncGenerator<RunRecord> {
    const { space } = await this.get(group, options);
    for await (const runs of allRuns(this.#store, { space, group })) yield* runs.map(({ record }) => record);
  }
}
