import { RunleaseError } from "@runlease/contract";
/** Content for a script. Control arguments carry the index that `add` returns. */
export class Content {
  readonly values: (string | Buffer | string[])[] = [];

  add(value: string | Buffer): number {
    return this.values.push(value) + 1;
  }

  /** For a value that several runs of one script may share. */
  addOnce(value: string): number {
    const at = this.values.indexOf(value);
    return at < 0 ? this.add(value) : at + 2;
  }

  /** A script can only move a list into place, with `storeContent`. It must not be empty. */
  addList(items: string[]): number {
    return this.values.push(items) + 1;
  }

  /** For values that the script is sure not to use. */
  omit(...indexes: (number | undefined)[]): void {
    for (const index of indexes) if (index !== undefined) this.values[index - 2] = "";
  }

  /** In characters, which are bytes for all but text outside ASCII. */
  get size(): number {
    return this.values.flat().reduce((sum, value) => sum + value.length, 0);
  }
}

/** Redis itself will not take a value of this size. Sending it again cannot help. */
export class TooLargeError extends RunleaseError {
  constructor(bytes: number, cause: Error) {
    const said = cause.message.replace(/\s*script: .*$/s, "");
    const message = `Redis refused a value of ${bytes} bytes: "${said}". Send less, or raise that limit in Redis.`;
    super("INVALID_INPUT", message, { status: 413, cause });
  }
}

export interface Upload {
  index: number;
  key: string;
  parts: number;
  isList?: boolean;
}
