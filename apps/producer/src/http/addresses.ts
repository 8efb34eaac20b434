import type { FastifyRequest } from "fastify";

/** The path under which a reverse proxy serves us. Anything but a plain path could make a link lead elsewhere. */
export function prefixOf({ headers }: Pick<FastifyRequest, "headers">): string {
  const prefix = String(headers["x-forwarded-prefix"] ?? "")
    .split(",")
    .map((part) => part.trim().replace(/\/+$/, ""))
    .join("");
  return /^(\/(?!\.\.?(\/|$))[\w.~%@:+-]+)+$/.test(prefix) ? prefix : "";
}

export const runLocation = (request: Pick<FastifyRequest, "headers">, runRef: string) =>
  `${prefixOf(request)}/v1/runs/${runRef}`;
