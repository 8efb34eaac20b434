import type { Dispatcher, RequestInit } from "undici";
import { fetch } from "undici";
import type { McpServerConfig } from "../config/mcp-server.js";
import type { Environment, McpTransport } from "./stdio.js";
import { stdioTransport, TERM_AFTER_MS, within } from "./stdio.js";

/** What a server is started in, or reached through. */
export interface Surroundings {
  env: Environment;
  outgoing?: Dispatcher;
}

/** The message of the error that ends a call whose HTTP stream closed without an answer. */
export const STREAM_ENDED = "runlease: the stream ended without an answer";

async function httpTransport(
  { url, headers }: McpServerConfig,
  dispatcher: Dispatcher | undefined,
): Promise<McpTransport> {
  const { StreamableHTTPClientTransport, isJSONRPCRequest } = await import("@modelcontextprotocol/client");
  const transport = new StreamableHTTPClientTransport(new URL(String(url)), {
    requestInit: { headers },
    fetch: (to, init) => fetch(to, { ...(init as RequestInit), dispatcher }) as Promise<Response>,
  });

  // Left alone, the client waits out its timeout when a server dies in mid-stream. It ignores this
  // error if the answer came first.
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message)) return send(message, options);
    const error = { code: -32000, message: STREAM_ENDED };
    const onRequestStreamEnd = () => transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return send(message, { ...options, onRequestStreamEnd });
  };

  const abort = transport.close.bind(transport);
  let stopping: Promise<void> | undefined;
  transport.close = () => {
    // Ending the session is a courtesy: a server that does not hear it expires the session by itself.
    stopping ??= within(Promise.allSettled([transport.terminateSession()]), TERM_AFTER_MS).then(abort);
    return stopping;
  };
  return { transport, stderr: () => "" };
}

export const createTransport = (server: McpServerConfig, { env, outgoing }: Surroundings) =>
  server.command === undefined
    ? httpTransport(server, outgoing)
    : stdioTransport(server, server.command, env);
