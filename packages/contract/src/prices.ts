import { z } from "zod";

const usdPerMillion = z.number().min(0).max(1e6);

const ratesSchema = z.strictObject({
  input: usdPerMillion,
  output: usdPerMillion,
  cacheRead: usdPerMillion.optional(),
  cacheWrite: usdPerMillion.optional(),
  cacheWrite1h: usdPerMillion.optional(),
});

const priceSchema = ratesSchema.extend({
  /** Rates for the whole call once its prompt is longer than `aboveTokens`. */
  longContext: ratesSchema.extend({ aboveTokens: z.int().positive() }).optional(),
});

export const pricesSchema = z.record(z.string(), priceSchema);

/** USD for a million tokens, by model id. */
export type Prices = z.infer<typeof pricesSchema>;
export type Price = z.infer<typeof priceSchema>;
export type Rates = Required<z.infer<typeof ratesSchema>>;
