import { AsyncLocalStorage } from "node:async_hooks";
import type { Logger } from "@runlease/core/logging";
import type { WorkerOptions } from "@runlease/worker";

export interface Service {
  close(): Promise<void>;
  /** Rejects if the service cannot go on. */
  stopped: Promise<unknown>;
}

/** Gives a started service into the lifetime's care. Services close in the reverse of this order. */
export type Keep = <Kept extends Service>(service: Kept) => Kept;

/** After the drain time, for handing runs back. With exiting, it stays under a second. */
const CLOSING_MS = 700;
/** npm passes on a Ctrl-C that the terminal has already sent here, so one press arrives twice. */
const SAME_PRESS_MS = 2000;
const INTERRUPTED_STATUS = 130;

/** Follows a tool call into all that it starts, so that an error which nothing catches can be laid at its door. */
const toolCalls = new AsyncLocalStorage<{ tool: string; runRef: string }>();

export const aroundToolCall: WorkerOptions["aroundToolCall"] = (call, run) => toolCalls.run(call, run);

function stopSignal(): Promise<NodeJS.Signals> {
  let firstAtMs: number | undefined;
  return new Promise((resolve) => {
    const onSignal = (signal: NodeJS.Signals) => {
      firstAtMs ??= performance.now();
      if (signal === "SIGINT" && performance.now() - firstAtMs > SAME_PRESS_MS)
        process.exit(INTERRUPTED_STATUS);
      resolve(signal);
    };
    process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
  });
}

/**
 * Starts services, and closes them at SIGTERM or SIGINT, at an uncaught exception, or when one fails, which it then throws. It returns
 * within `drainMs` and a moment of the signal, even if starting or closing hangs.
 */
export async function runUntilStopped(
  { log, drainMs }: { log: Logger; drainMs: number },
  start: (keep: Keep, stopping: AbortSignal) => Promise<void>,
): Promise<void> {
  const signalled = stopSignal();
  const { loggable } = await import("@runlease/core/logging");
  // One tool's forgotten promise is no reason to drop every other run on the worker.
  process.on("unhandledRejection", (error) =>
    log.error({ ...toolCalls.getStore(), error: loggable(error) }, "unhandled rejection"),
  );
  // Node's own report would print the message, which may hold a run's content. Exiting at once would cut off
  // every other run's tool, and leave each to a person.
  let hasCrashed = false;
  const crashed = new Promise<string>((resolve) => {
    process.on("uncaughtException", (error) => {
      log.fatal({ ...toolCalls.getStore(), error: loggable(error) }, "uncaught exception");
      hasCrashed = true;
      resolve("uncaughtException");
    });
  });

  const services: Service[] = [];
  const stopping = new AbortController();
  let starting: Promise<unknown> | undefined;
  const failed = new Promise<never>((_, fail) => {
    starting = start((service) => {
      services.push(service);
      service.stopped.catch(fail);
      return service;
    }, stopping.signal).catch(fail);
  });

  async function closeAll() {
    stopping.abort();
    await starting;
    for (const service of services.toReversed()) {
      await service.close().catch((error) => log.error({ error: loggable(error) }, "closing failed"));
    }
  }

  try {
    log.info({ signal: await Promise.race([signalled, crashed, failed]) }, "stopping");
  } finally {
    const isLate = await new Promise<boolean>((resolve) => {
      setTimeout(resolve, drainMs + CLOSING_MS, true);
      void closeAll().then(() => resolve(false));
    });
    if (isLate) log.warn("the drain time is over, so exiting with work unfinished");
    if (hasCrashed) process.exit(1);
  }
}
