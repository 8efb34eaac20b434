import type { TroubleLog } from "@runlease/core/redis";

export const warnHost = (message: string) => process.emitWarning(message, "RunleaseWarning");

/** A client has no logger, so its background errors go where a host expects a library's: `process.on("warning")`. */
export const processWarnings: TroubleLog = {
  // Its calls report outages and connection errors themselves.
  warn() {},
  error(details: unknown) {
    if (Object(details).activity === "connection") return;
    warnHost(`Background work failed: ${JSON.stringify(details)}`);
  },
};
