import type { Price, Prices } from "@runlease/contract";
import { plainModel } from "@runlease/contract";
import type { Surcharge } from "./prices.js";
import { findPrice, ownPrice, SURCHARGE_FACTOR, scaledPrice } from "./prices.js";

const MAX_MODELS = 200;

/** What a worker's calls cost, and the most that they could. */
export class PriceList {
  /** By the model asked for: its own price, or that of a dearer one that has answered in its place. */
  private readonly highest = new Map<string, Price | undefined>();

  constructor(private readonly overrides?: Prices) {}

  /** For a reservation. Only the reply says whether there is a surcharge, so it is counted in. */
  dearest(asked: string): Price | undefined {
    if (!this.highest.has(asked)) this.remember(asked, findPrice(asked, this.overrides));
    return this.highest.get(asked);
  }

  /** The price that the config gives, if any. */
  configured(model: string): Price | undefined {
    return ownPrice(model, this.overrides);
  }

  /** A gateway may answer with another model than the one asked for, and it is that one which is billed. */
  billed(
    asked: string,
    answered: string | undefined,
    surcharge?: Surcharge,
  ): { model: string; price: Price | undefined } {
    const model = answered && this.isSubstitute(asked, answered) ? answered : asked;
    const price = findPrice(model, this.overrides);
    if (price && model !== asked) {
      const known = this.dearest(asked);
      if (known && price.output * SURCHARGE_FACTOR > known.output) this.remember(asked, price);
    }
    // A price in the config is the cloud's own already.
    const isDearer =
      surcharge === "us-only" || (surcharge === "regional" && !ownPrice(model, this.overrides));
    return { model, price: price && isDearer ? scaledPrice(price, SURCHARGE_FACTOR) : price };
  }

  private isSubstitute(asked: string, answered: string) {
    if (asked === answered) return false;
    if (plainModel(asked) === plainModel(answered) || !findPrice(answered, this.overrides)) return false;
    // The config's price for a gateway's own alias stands, whichever model is behind it.
    const isPricedAlias = ownPrice(asked, this.overrides) && !findPrice(asked);
    return !isPricedAlias || ownPrice(answered, this.overrides) !== undefined;
  }

  private remember(asked: string, price: Price | undefined) {
    // Callers choose the name.
    if (this.highest.size >= MAX_MODELS) this.highest.clear();
    this.highest.set(asked, price && scaledPrice(price, SURCHARGE_FACTOR));
  }
}
