import type { Share } from "../agent/tools.js";
/** A limit within this worker. Nothing waits for it here: a run that finds it used up gives its slot back. */
export class LocalShare implements Share {
  private used = 0;

  constructor(
    readonly name: string,
    private readonly size: number,
  ) {}

  get hasRoom() {
    return this.used < this.size;
  }

  take(): (() => void) | undefined {
    if (!this.hasRoom) return undefined;
    this.used++;
    let isHeld = true;
    return () => {
      if (isHeld) this.used--;
      isHeld = false;
    };
  }
}
