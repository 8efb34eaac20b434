import { RunleaseError } from "../run/errors.js";
import { parseInput } from "../run/input.js";
import {
  type ApiKey,
  createApiKey,
  deleteApiKey,
  findApiKey,
  type KeySettings,
  keySettingsSchema,
  listApiKeys,
  type NewApiKey,
} from "../store/api-keys.js";
import type { Store } from "../store/store.js";

/** It does not repeat the id, where a caller may have put the key itself. */
export const keyNotFound = () =>
  new RunleaseError("NOT_FOUND", "There is no API key with that id. List the keys to see their ids.");

/** The keys that a producer with an admin key accepts. */
export class KeysClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The answer's `key` is not stored, and cannot be shown again. */
  async create(settings: KeySettings): Promise<NewApiKey> {
    return createApiKey(this.#store, parseInput(keySettingsSchema, settings));
  }

  async list(): Promise<{ keys: ApiKey[] }> {
    return { keys: await listApiKeys(this.#store) };
  }

  /** Revokes a key. Every producer refuses it within five seconds. */
  async delete(id: string): Promise<void> {
    if (!(await findApiKey(this.#store, id))) throw keyNotFound();
    await deleteApiKey(this.#store, id);
  }
}
