import { z } from "zod";
import { type Label, labelSchema } from "../policy/confidentiality.js";
import { TEN_YEARS_MS } from "../run/limits.js";
import { toNanoUsd, toUsd } from "../usage/cost.js";
import spaceLua from "./lua/space.lua?raw";
import { defineScript } from "./script.js";
import type { Store } from "./store.js";

const spaceScript = defineScript<string>(spaceLua);

export const spaceSettingsSchema = z.strictObject({
  maxConcurrent: z.int().min(0).max(1e9).optional().describe("Runs on workers at once."),
  maxQueued: z.int().min(0).max(1e9).optional().describe("Queued runs, beyond which a submission gets 429."),
  maxCostUsdPerDay: z.number().min(0).max(100_000).optional().describe("For a UTC day."),
  maxConfidentiality: labelSchema.optional(),
  retentionMs: z.int().min(1).max(TEN_YEARS_MS).optional().describe("For finished runs. Default 7 days."),
  paused: z.boolean().optional(),
});

export const spaceSchema = z.object({
  space: z.string(),
  ...spaceSettingsSchema.shape,
  queued: z.number(),
  running: z.number().describe("Runs that count against maxConcurrent."),
  spentTodayUsd: z.number().describe("What counts against maxCostUsdPerDay."),
});

export type SpaceSettings = z.infer<typeof spaceSettingsSchema>;
export type Space = z.infer<typeof spaceSchema>;

interface SpaceFields extends Pick<SpaceSettings, "maxConcurrent" | "maxQueued" | "retentionMs"> {
  maxCostPerDay?: number;
  paused?: 1;
  ceiling?: string;
}

function toFields({ maxCostUsdPerDay, maxConfidentiality, paused, ...same }: SpaceSettings): SpaceFields {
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
  const stored: SpaceFields & { queued?: number; permits?: number; spent: number } = JSON.parse(
    await store.run(await store.shardOfSpace(space), spaceScript, args),
  );
  const { maxCostPerDay, paused, ceiling, queued = 0, permits = 0, spent, ...same } = stored;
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
