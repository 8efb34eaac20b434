import type { Command } from "commander";
import type { CliContext } from "./command.js";
import { wholeNumber } from "./values.js";

export const addPageFlags = (command: Command) =>
  command
    .option("--space <name>", "only this space's (default: all that the key may read)")
    .option("--limit <runs>", "runs on a page (default: 50)", wholeNumber(1, 1000))
    .option("--cursor <cursor>", "where the page starts, as the one before it says");

export function noteNextPage({ output }: CliContext, { nextCursor }: { nextCursor?: string }) {
  if (nextCursor) output.note(`For the next page, add --cursor ${nextCursor}`);
}
