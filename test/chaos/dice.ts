import { createHash } from "node:crypto";

export type Dice = ReturnType<typeof seededDice>;

/** A throw depends on the seed and on what it is for, never on the order in which things happened to run. */
export function seededDice(seed: string) {
  const unit = (purpose: string) =>
    createHash("sha1").update(`${seed} ${purpose}`).digest().readUInt32BE() / 2 ** 32;
  return {
    unit,
    between: (purpose: string, least: number, most: number) =>
      least + Math.floor(unit(purpose) * (most - least + 1)),
    pick: <Item>(purpose: string, items: readonly Item[]) => items[Math.floor(unit(purpose) * items.length)],
    shuffled: <Item>(purpose: string, items: readonly Item[]) =>
      items
        .map((item, index) => ({ item, place: unit(`${purpose} ${index}`) }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  };
}
