import { route } from "@runlease/client";
import type { Group } from "@runlease/contract";
import { usdText } from "@runlease/contract";
import { SingleBar } from "cli-progress";
import type { CliContext } from "../command.js";

const COST_EVERY_MS = 1000;
const MAX_SPACES = 20;

/** A bar on stderr, if that is a terminal. Its cost is the group's, or else that of the records seen so far. */
export class Progress {
  readonly #bar: SingleBar | undefined;
  readonly #groupCosts = new Map<string, number>();
  #recordsCostUsd: number | undefined;
  #shown = { share: 0, text: "" };
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    private readonly cli: CliContext,
    private readonly group: string | undefined,
  ) {
    const { stderr } = cli.output;
    if (!stderr.isTTY) return;
    this.#bar = new SingleBar({
      stream: stderr as NodeJS.WritableStream,
      format: "{bar} {text}",
      barsize: 20,
      barCompleteChar: "█",
      barIncompleteChar: "░",
      clearOnComplete: true,
      forceRedraw: true,
      // Otherwise it turns the terminal's wrapping off, and Ctrl-C would leave it so.
      linewrap: true,
    });
    this.#bar.start(1, 0, { text: "" });
    if (group !== undefined) void this.#pollCost(group);
  }

  /** `share` is from 0 to 1. */
  update(share: number, text: string): void {
    this.#shown = { share, text };
    const groupUsd = [...this.#groupCosts.values()].reduce((sum, usd) => sum + usd, 0);
    const usd = this.group === undefined ? this.#recordsCostUsd : groupUsd;
    this.#bar?.update(share, { text: usd === undefined ? text : `${text} · ${usdText(usd)} so far` });
  }

  /** A group belongs to a space, and a file's lines may name several. */
  addSpace(space: string): void {
    if (!this.#groupCosts.has(space) && this.#groupCosts.size < MAX_SPACES) this.#groupCosts.set(space, 0);
  }

  setRecordsCost(usd: number): void {
    this.#recordsCostUsd = usd;
  }

  /** Makes room for a line of other output. The bar comes back at its next redraw. */
  clear(): void {
    if (this.#bar && !this.#isStopped) this.cli.output.stderr.write("\r\x1b[K");
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    this.#bar?.stop();
  }

  async #pollCost(group: string) {
    for (const space of this.#groupCosts.keys()) {
      // A key that may not read, or an outage, only leaves the figure behind.
      const read = this.cli.api().call<Group>(route`GET /v1/groups/${group}`, { query: { space } });
      const usd = (await read.catch(() => undefined))?.usage.estimatedCostUsd;
      if (usd !== undefined) this.#groupCosts.set(space, usd);
    }
    if (this.#isStopped) return;
    this.update(this.#shown.share, this.#shown.text);
    this.#timer = setTimeout(() => this.#pollCost(group), COST_EVERY_MS);
  }
}
