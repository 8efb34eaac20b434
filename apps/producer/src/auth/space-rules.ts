import {
  EVERY_SPACE,
  isJsonObject,
  keySettingsSchema,
  parseInput,
  RunleaseError,
  runNotFound,
} from "@runlease/contract";
import { findApiKey, keyNotFound, placeAnywhere } from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";
import type { Caller } from "./callers.js";
import { sees } from "./callers.js";

/** A request whose path and query have been validated. Its body has not. */
export interface Asking {
  caller: Caller;
  params: unknown;
  query: unknown;
  body: unknown;
}

/**
 * How a route's space is found. A rule gives the error for a caller who may not reach that space, and is asked
 * only about callers that are limited to some spaces.
 */
export type SpaceRule = (
  request: Asking,
  store: Store,
) => RunleaseError | undefined | Promise<RunleaseError | undefined>;

export const part = (parts: unknown, name: string) => String(isJsonObject(parts) ? parts[name] : undefined);

/** The space of the run in the path. */
export const ofRun: SpaceRule = async ({ caller, params }, store) => {
  const runRef = part(params, "ref");
  const place = await placeAnywhere(store, runRef);
  return place && sees(caller, place.space) ? undefined : runNotFound(runRef);
};

/** `?space=`. `missing` is the error that the route gives for an id that does not exist. */
export const inQuery =
  (missing: (space: string, id: string) => RunleaseError): SpaceRule =>
  ({ caller, params, query }) => {
    const space = part(query, "space");
    return sees(caller, space) ? undefined : missing(space, part(params, "id"));
  };

export const inPath: SpaceRule = ({ caller, params }) => {
  const space = part(params, "space");
  if (!sees(caller, space)) return new RunleaseError("NOT_FOUND", `This key knows no space "${space}".`);
};

/** The space that a run request names. One that is not a string is left for validation to refuse. */
export function inBody({ caller, body }: Pick<Asking, "caller" | "body">): RunleaseError | undefined {
  if (!isJsonObject(body)) return undefined;
  const { space = "default" } = body;
  if (typeof space !== "string" || sees(caller, space)) return undefined;
  return new RunleaseError(
    "FORBIDDEN",
    `This key may not submit to the space ${JSON.stringify(space.slice(0, 200))}. Set "space" to one of the key's.`,
  );
}

export const wholeFleet: SpaceRule = () =>
  new RunleaseError("FORBIDDEN", "This route tells of every space, so it needs a key that covers them all.");

/** For lists and bulk submission, whose handlers narrow each item to `request.caller`. */
export const perItem: SpaceRule = () => undefined;

/** Whether a key with these spaces reaches no further than the caller. */
export const covers = (caller: Caller, spaces: string[]) =>
  spaces.includes(EVERY_SPACE) ? !caller.spaces : spaces.every((space) => sees(caller, space));

export const ofNewKey: SpaceRule = ({ caller, body }) => {
  if (covers(caller, parseInput(keySettingsSchema, body).spaces)) return undefined;
  return new RunleaseError(
    "FORBIDDEN",
    "spaces: this key can make keys only for its own spaces. Name those.",
  );
};

export const ofKey: SpaceRule = async ({ caller, params }, store) => {
  const stored = await findApiKey(store, part(params, "id"));
  return stored && covers(caller, stored.info.spaces) ? undefined : keyNotFound();
};
