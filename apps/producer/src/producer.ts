import type { AddressInfo } from "node:net";
import { isIPv6 } from "node:net";
import { invalid, messageOf, RunleaseError } from "@runlease/contract";
import type { StoreOptions } from "@runlease/core/features";
import { Deployment } from "@runlease/core/features";
import type { Logger } from "@runlease/core/logging";
import { loggable, markHandled } from "@runlease/core/logging";
import { defaultLogger, startMaintenance } from "@runlease/core/service";
import { parseOrigins } from "./auth/cors.js";
import { isLoopback } from "./auth/loopback.js";
import { createApp } from "./http/app.js";
import type { Api } from "./http/context.js";

export interface ProducerOptions extends StoreOptions {
  /** Default 7420. With 0, a free one. */
  port?: number;
  /** Default 127.0.0.1. Anything but loopback needs `adminKey`. */
  host?: string;
  /** Turns authentication on, and may do everything. */
  adminKey?: string;
  /** The origins whose pages may call the chat routes, as a list or with commas between. None by default. */
  corsOrigins?: string | string[];
  log?: Logger;
}

export interface Producer {
  url: string;
  /** Ends open streams, answers long polls, and gives other requests a moment to finish. */
  close(): Promise<void>;
  /** Resolves after `close`. Rejects if the producer closed itself, having found that it may not work with this Redis. */
  stopped: Promise<void>;
}

const SHORT_KEY_LENGTH = 16;

function checkExposure(host: string, adminKey: string | undefined, log: Logger) {
  if (adminKey === undefined) {
    if (isLoopback(host)) return;
    throw invalid(
      `The producer will not listen on "${host}" without authentication, since anyone who reached it could read and submit runs. Set RUNLEASE_ADMIN_KEY, or use a loopback host such as 127.0.0.1.`,
    );
  }
  if (!/^[ -~]+$/.test(adminKey)) {
    throw invalid("RUNLEASE_ADMIN_KEY is sent in a header, so it must be printable ASCII.");
  }
  if (adminKey.length < SHORT_KEY_LENGTH) {
    log.warn("RUNLEASE_ADMIN_KEY is short enough to guess. Make one with: openssl rand -hex 32");
  }
}

async function listen(app: Api, host: string, port: number): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((cause: NodeJS.ErrnoException) => {
    const message =
      cause.code === "EADDRINUSE"
        ? `Port ${port} on ${host} is already in use. Stop what is listening there, or choose another --port.`
        : `The producer cannot listen on ${host} port ${port}: ${messageOf(cause)}. Check --host and --port.`;
    throw new RunleaseError("UNAVAILABLE", message, { cause });
  });
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}

/** Starts the HTTP API. While Redis is down it starts all the same, and is unready. */
export async function createProducer(options: ProducerOptions = {}): Promise<Producer> {
  const {
    port = 7420,
    host = "127.0.0.1",
    adminKey: givenKey,
    corsOrigins,
    log = defaultLogger(),
    ...settings
  } = options;
  // A secret read from a file ends in a newline, and an empty variable means that none is set.
  const adminKey = givenKey?.trim() || undefined;
  checkExposure(host, adminKey, log);
  const origins = parseOrigins(corsOrigins);

  const store = new Deployment(settings, { log, isService: true, onWarning: (warning) => log.warn(warning) });
  const maintenance = startMaintenance(store, { log });
  const app = createApp({ store, adminKey, origins, log });

  let closing: Promise<void> | undefined;
  let onClosing = () => {};
  const hasBegunClosing = new Promise<void>((resolve) => {
    onClosing = resolve;
  });
  async function shutDown() {
    onClosing();
    await app.close();
    await maintenance.close();
  }
  const close = () => (closing ??= shutDown());

  const stopped = markHandled(Promise.race([hasBegunClosing, maintenance.refused]).finally(close));

  try {
    await maintenance.started;
    maintenance.refused.catch((error) => log.error({ error: loggable(error) }, "the producer is stopping"));
    const url = await listen(app, host, port);
    log.info({ url, authentication: adminKey !== undefined }, "producer listening");
    return { url, close, stopped };
  } catch (error) {
    await close();
    throw error;
  }
}
