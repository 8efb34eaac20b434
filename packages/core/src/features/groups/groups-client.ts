import type { Group, GroupsClient, InSpace, RetryOptions, RunRecord } from "@runlease/contract";
import { ownedName, parseInput, RunleaseError, retrySchema } from "@runlease/contract";
import { allRuns } from "../../engine/runs/read-runs.js";
import type { Deployment } from "../callbacks/deployment.js";
import { retry } from "../submissions/submitting.js";
import { cancelGroup, readGroup } from "./stored-groups.js";

const RETRIES_AT_ONCE = 20;

export class RedisGroupsClient implements GroupsClient {
  readonly #store: Deployment;

  constructor(store: Deployment) {
    this.#store = store;
  }

  async get(group: string, options?: InSpace): Promise<Group> {
    const { space, id } = ownedName(group, options);
    return readGroup(this.#store, space, id);
  }

  async cancel(group: string, options?: InSpace): Promise<Group> {
    const { space } = await this.get(group, options);
    await cancelGroup(this.#store, space, group);
    return this.get(group, { space });
  }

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

  async *results(group: string, options?: InSpace): AsyncGenerator<RunRecord> {
    const { space } = await this.get(group, options);
    for await (const runs of allRuns(this.#store, { space, group })) yield* runs.map(({ record }) => record);
  }
}
