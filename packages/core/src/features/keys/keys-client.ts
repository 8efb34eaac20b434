import type { ApiKey, KeySettings, KeysClient, NewApiKey } from "@runlease/contract";
import { keySettingsSchema, parseInput, RunleaseError } from "@runlease/contract";
import type { Store } from "../../redis/store.js";
import { createApiKey, deleteApiKey, findApiKey, listApiKeys } from "./stored-keys.js";

/** It does not repeat the id, where a caller may have put the key itself. */
export const keyNotFound = () =>
  new RunleaseError("NOT_FOUND", "There is no API key with that id. List the keys to see their ids.");

/** The keys that a producer with an admin key accepts. */
export class RedisKeysClient implements KeysClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async create(settings: KeySettings): Promise<NewApiKey> {
    return createApiKey(this.#store, parseInput(keySettingsSchema, settings));
  }

  async list(): Promise<{ keys: ApiKey[] }> {
    return { keys: await listApiKeys(this.#store) };
  }

  async delete(id: string): Promise<void> {
    if (!(await findApiKey(this.#store, id))) throw keyNotFound();
    await deleteApiKey(this.#store, id);
  }
}
