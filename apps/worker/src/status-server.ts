import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, RunleaseError } from "@runlease/contract";
import { METRICS_CONTENT_TYPE } from "@runlease/core/service";

export interface StatusSources {
  /** Throws why the worker is not ready. */
  checkReady(): Promise<void>;
  ownMetrics(): Promise<string>;
  fleetMetrics(): Promise<string>;
}

type Answer = [status: number, type: string, body: string];

const json = (status: number, body: object): Answer => [status, "application/json", JSON.stringify(body)];
const failure = (status: number, code: string, message: string) => json(status, { error: { code, message } });

async function answer(path: string | undefined, sources: StatusSources): Promise<Answer> {
  switch (path) {
    case "/healthz":
      return json(200, { status: "ok" });
    case "/readyz":
      await sources.checkReady();
      return json(200, { status: "ready" });
    case "/metrics":
      return [200, METRICS_CONTENT_TYPE, await sources.ownMetrics()];
    case "/metrics/fleet":
      return [200, METRICS_CONTENT_TYPE, await sources.fleetMetrics()];
    default:
      return failure(404, "NOT_FOUND", "A worker answers /healthz, /readyz, /metrics and /metrics/fleet.");
  }
}

export interface StatusServer {
  url: string;
  /** Whose figures it gives. A worker that takes over from another puts its own here. */
  sources: StatusSources;
  close(): void;
}

export async function startStatusServer(
  host: string,
  port: number,
  sources: StatusSources,
): Promise<StatusServer> {
  const server = createServer(async (request, response) => {
    const [code, type, body] = await answer(request.url?.split("?")[0], status.sources).catch((error) =>
      failure(503, "UNAVAILABLE", messageOf(error)),
    );
    response.writeHead(code, { "content-type": type }).end(body);
  });
  await once(server.listen(port, host), "listening").catch((cause) => {
    const message = `The worker cannot listen on ${host}:${port} (${cause.code}). Choose another --metrics-port, or 0 for any.`;
    throw new RunleaseError("CONFLICT", message, { cause });
  });
  const status = {
    sources,
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close() {
      server.close().closeAllConnections();
    },
  };
  return status;
}
