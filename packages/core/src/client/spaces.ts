import { parseInput } from "../run/input.js";
import { accessSpace, type Space, type SpaceSettings, spaceSettingsSchema } from "../store/spaces.js";
import type { Store } from "../store/store.js";
import { inSpaceSchema } from "./queries.js";

export class SpacesClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** A space needs no creating: one that was never set has no limits. */
  async get(space: string): Promise<Space> {
    return accessSpace(this.#store, parseInput(inSpaceSchema, { space }).space);
  }

  /** Replaces all of the space's settings. Waiting runs feel the change at once. */
  async put(space: string, settings: SpaceSettings): Promise<Space> {
    const name = parseInput(inSpaceSchema, { space }).space;
    return accessSpace(this.#store, name, parseInput(spaceSettingsSchema, settings));
  }
}
