import type { TroubleLog } from "@runlease/core/redis";

/** A client has no logger, so its background errors go where a host expects a library's: `process.on("warning")`. */
export const processWarnings: TroubleLog = {
  // Its calls report outages and connection errors themselves.
  warn() {},
  error(details: unknown) {
    if (Object(details).activity === "connection") return;
    process.emitWarning(`Background work failed: ${JSON.stringify(details)}`, "RunleaseWarning");
  },
};
