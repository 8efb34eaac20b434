import { setMaxListeners } from "node:events";

export type Ending =
  | { kind: "returned"; value: unknown }
  | { kind: "threw"; error: unknown }
  | { kind: "timeout"; timeoutMs: number }
  | { kind: "interrupted" };

/** Thrown by a tool that cannot tell whether its call had an effect. */
export class OutcomeUnknown extends Error {}

/** Short enough that a drain still hands the run back within its extra second. */
export const ABORT_GRACE_MS = 400;

/** Runs code that may hang, throw at any time or ignore its signal, and always resolves. */
export function supervise(
  work: (signal: AbortSignal) => Promise<unknown>,
  timeoutMs: number,
  outer?: AbortSignal,
): Promise<Ending> {
  if (outer?.aborted) return Promise.resolve({ kind: "interrupted" });
  return new Promise((resolve) => {
    const controller = new AbortController();
    let timer = setTimeout(() => {
      end({ kind: "timeout", timeoutMs });
      controller.abort(new DOMException(`The tool ran past its limit of ${timeoutMs} ms.`, "TimeoutError"));
    }, timeoutMs);

    function end(ending: Ending) {
      clearTimeout(timer);
      outer?.removeEventListener("abort", interrupt);
      resolve(ending);
    }

    // A result that is about to arrive spares a person the question of whether the call happened.
    function interrupt() {
      clearTimeout(timer);
      timer = setTimeout(end, ABORT_GRACE_MS, { kind: "interrupted" });
      controller.abort(outer?.reason);
    }

    if (outer) {
      // All the calls of a turn listen to one signal, and Node warns past ten.
      setMaxListeners(Number.POSITIVE_INFINITY, outer);
      outer.addEventListener("abort", interrupt);
    }
    work(controller.signal).then(
      (value) => end({ kind: "returned", value }),
      (error) => {
        const isUnknown = controller.signal.aborted || error instanceof OutcomeUnknown;
        end(isUnknown ? { kind: "interrupted" } : { kind: "threw", error });
      },
    );
  });
}
