import type { Writable } from "node:stream";

export type OutputStream = Writable & { isTTY?: boolean; columns?: number };

/** The reader of stdout has gone, as `head` does. */
export class OutputClosed extends Error {}

// Controls other than tab and newline, and the marks that reorder text.
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot command a terminal. The escapes are JSON's, so JSON keeps its meaning. */
export const printable = (text: string) =>
  text
    .replaceAll("\r\n", "\n")
    .replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Results go to stdout, and everything else to stderr. */
export class Output {
  constructor(
    readonly stdout: OutputStream,
    readonly stderr: OutputStream,
  ) {}

  print(text: string): Promise<void> {
    return this.#write(`${printable(text)}\n`);
  }

  /** Unchanged for a pipe or a file, and made printable for a terminal. */
  printExact(text: string): Promise<void> {
    return this.stdout.isTTY ? this.print(text) : this.#write(`${text}\n`);
  }

  printJson(value: unknown): Promise<void> {
    return this.print(JSON.stringify(value, null, this.stdout.isTTY ? 2 : undefined));
  }

  /** An answer of the API: as it is with `--json`, and otherwise as text for people. */
  show<Answer>({ json }: { json?: boolean }, answer: Answer, asText: (answer: Answer) => string) {
    return json ? this.printJson(answer) : this.print(asText(answer));
  }

  note(text: string): void {
    this.stderr.write(`${printable(text)}\n`);
  }

  /** Resolves once the text has left, so that a slow reader slows the command and grows no buffer. */
  #write(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.stdout.write(text, (error?: NodeJS.ErrnoException | null) => {
        if (error) reject(error.code === "EPIPE" ? new OutputClosed() : error);
        else resolve();
      });
    });
  }
}
