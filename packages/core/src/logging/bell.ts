/** Wakes a loop. Rings that come while the loop is busy count as one. */
export class Bell {
  private isRinging = false;
  private wake: (() => void) | undefined;

  readonly ring = () => {
    this.isRinging = true;
    this.wake?.();
  };

  /** Resolves to false if the time ran out first. */
  async next(timeoutMs: number): Promise<boolean> {
    if (!this.isRinging) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, timeoutMs);
      });
      clearTimeout(timer);
    }
    const hasRung = this.isRinging;
    this.isRinging = false;
    return hasRung;
  }
}
