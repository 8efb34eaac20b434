import type { Label, Space, SpaceSettings } from "@runlease/contract";
import { optional, shaped, TEXT } from "../../redis/field-types.js";
import type { SpaceFields, SpaceSettingFields } from "../../redis/hash-fields.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { toNanoUsd, toUsd } from "../../usage/cost.js";
import spaceLua from "./space.lua";

const spaceScript = defineScript(spaceLua, {
  args: { space: TEXT, settings: optional(shaped<SpaceSettingFields>()) },
  reply: shaped<string>(),
});

function toFields({
  maxCostUsdPerDay,
  maxConfidentiality,
  paused,
  ...same
}: SpaceSettings): SpaceSettingFields {
  return {
    ...same,
    maxCostPerDay: maxCostUsdPerDay === undefined ? undefined : toNanoUsd(maxCostUsdPerDay),
    paused: paused ? 1 : undefined,
    ceiling: maxConfidentiality && JSON.stringify(maxConfidentiality),
  };
}

/** Reads a space, after replacing its settings if any are given. Every name is a space. */
export async function accessSpace(store: Store, space: string, settings?: SpaceSettings): Promise<Space> {
  const args = { space, settings: settings && toFields(settings) };
  const stored: SpaceSettingFields & Pick<SpaceFields, "queued" | "permits" | "spent"> = JSON.parse(
    await store.run(await store.shardOfSpace(space), spaceScript, args),
  );
  const { maxCostPerDay, paused, ceiling, queued = 0, permits = 0, spent = 0, ...same } = stored;
  return {
    space,
    ...same,
    ...(maxCostPerDay !== undefined && { maxCostUsdPerDay: toUsd(maxCostPerDay) }),
    ...(ceiling && { maxConfidentiality: JSON.parse(ceiling) }),
    paused: paused === 1,
    queued,
    running: permits,
    spentTodayUsd: toUsd(spent),
  };
}

export async function spaceCeiling(store: Store, space: string): Promise<Label | undefined> {
  return (await accessSpace(store, space)).maxConfidentiality;
}
