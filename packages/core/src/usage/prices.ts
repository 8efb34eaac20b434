import type { Price, Prices, Rates } from "@runlease/contract";
import { plainModel } from "@runlease/contract";

/** List prices as of 2026-12-25. */
const table: [models: string[], price: Price][] = [
  [["opus-5-6", "opus-5-5"], { input: 4, output: 20, cacheRead: 0.2 }],
  [["sonnet-5-6", "sonnet-5-5"], { input: 2, output: 10, cacheRead: 0.1 }],
  [
    ["haiku-5-5"],
    {
      input: 0.1,
      output: 0.5,
      cacheRead: 0.01,
      longContext: { aboveTokens: 100_000, input: 0.5, output: 2.5, cacheRead: 0.05 },
    },
  ],
  [["fable-5-2", "mythos-5-2"], { input: 8, output: 40, cacheRead: 0.2 }],
  [["fable-5-1", "mythos-5-1"], { input: 10, output: 50, cacheRead: 0.25 }],
  [["fable-5", "mythos-5"], { input: 10, output: 50, cacheRead: 1 }],
  [["opus-5", "opus-4-8", "opus-4-7", "opus-4-6", "opus-4-5"], { input: 5, output: 25, cacheRead: 0.5 }],
  [["sonnet-5"], { input: 2, output: 10, cacheRead: 0.2 }],
  [["sonnet-4-6"], { input: 3, output: 15, cacheRead: 0.3 }],
  [["haiku-4-5"], { input: 1, output: 5, cacheRead: 0.1 }],
];

const builtIn = new Map(table.flatMap(([models, price]) => models.map((id) => [`claude-${id}`, price])));

/** `us-only` is inference kept in the US. `regional` is a cloud's endpoint that is not its global one. */
export type Surcharge = "us-only" | "regional";
/** Of either. They never apply together. */
export const SURCHARGE_FACTOR = 1.1;

/** What tokens cost in a batch. Fees are not discounted. */
export const BATCH_FACTOR = 0.5;

/** The name under which the config prices a model. A dated snapshot, such as `claude-haiku-4-5-20251001`, costs what its alias does. */
export const pricedAs = (model: string, overrides?: Prices) =>
  overrides &&
  [model, model.replace(/-\d{8}$/, ""), plainModel(model)].find((each) => Object.hasOwn(overrides, each));

export function ownPrice(model: string, overrides?: Prices): Price | undefined {
  const name = pricedAs(model, overrides);
  return name === undefined ? undefined : overrides?.[name];
}

export const findPrice = (model: string, overrides?: Prices): Price | undefined =>
  ownPrice(model, overrides) ?? builtIn.get(plainModel(model));

export function scaledPrice(price: Price, factor: number): Price {
  const scaled = (promptTokens: number) =>
    Object.fromEntries(
      Object.entries(ratesAt(price, promptTokens)).map(([name, rate]) => [name, rate * factor]),
    ) as Rates;
  const { longContext } = price;
  return { ...scaled(0), ...(longContext && { longContext: { ...longContext, ...scaled(Infinity) } }) };
}

/** Cache rates that are not given follow the provider's usual multiples of the input rate. */
export function ratesAt(price: Price, promptTokens: number): Rates {
  const { longContext } = price;
  const rates = longContext && promptTokens > longContext.aboveTokens ? longContext : price;
  return {
    input: rates.input,
    output: rates.output,
    cacheRead: rates.cacheRead ?? rates.input * 0.1,
    cacheWrite: rates.cacheWrite ?? rates.input * 1.25,
    cacheWrite1h: rates.cacheWrite1h ?? rates.input * 2,
  };
}
