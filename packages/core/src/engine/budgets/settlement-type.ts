import { shaped } from "../../redis/field-types.js";
import type { Settlement } from "../../usage/settlement.js";

/** The argument that `settle` in spending.lua takes. */
export const SETTLEMENT = shaped<Settlement>(
  "model",
  "counts",
  "costNanoUsd",
  "withheld",
  "simulated",
  "interrupted",
  "charge",
  "tokens",
  "nanoUsd",
  ...(["lane", "effects", "readSaving", "writePremium", "batchSaving"] as const),
);
