import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP } from "node:net";
import { RunleaseError } from "@runlease/contract";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const version = isIP(host);
  if (version === 0) return host.toLowerCase() === "localhost";
  return LOOPBACK.check(host, version === 4 ? "ipv4" : "ipv6");
}

export class ForeignHeaderError extends RunleaseError {}

const foreign = (header: string) =>
  new ForeignHeaderError(
    "FORBIDDEN",
    `This producer has no authentication, so it refuses a foreign ${header} header. Call it on localhost, or set RUNLEASE_ADMIN_KEY. A chat's page goes in RUNLEASE_CORS_ORIGINS.`,
  );

/** A web page can reach loopback through its visitor's browser, directly or by pointing its own name there. */
export function refuseForeign({ host = "", origin }: IncomingHttpHeaders, isOriginAllowed: boolean): void {
  const [, ipv6, name = ""] = /^(?:\[(.+)\]|([^:]+))(?::\d+)?$/.exec(host) ?? [];
  if (!isLoopback(ipv6 ?? name)) throw foreign("Host");
  if (!isOriginAllowed && origin !== undefined && origin !== `http://${host}`) throw foreign("Origin");
}
