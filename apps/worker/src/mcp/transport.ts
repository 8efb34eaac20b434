import { setTimeout as sleep } from "node:timers/promises";
import type { Transport } from "@modelcontextprotocol/client";
import type { McpServerConfig } from "../config/mcp-server.js";

export type Environment = Record<string, string | undefined>;

export interface McpTransport {
  transport: Transport;
  /** The end of what a child wrote to stderr. It may hold content, so it is never logged. */
  stderr(): string;
}

/** The message of the error that ends a call whose HTTP stream closed without an answer. */
export const STREAM_ENDED = "runlease: the stream ended without an answer";

const INHERITED = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_[A-Z]+)$/;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_STDERR_CHARS = 4_000;
// The client waits 4 s before it kills, which is longer than a stopping worker has.
const TERM_AFTER_MS = 250;
const KILL_AFTER_MS = 600;
const GIVE_UP_AFTER_MS = 900;

function signalChild(pid: number, signal: NodeJS.Signals) {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just exited.
  }
}

/** Ends the wait without keeping the process alive for the rest of it. */
const within = (work: Promise<unknown>, ms: number) =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

async function stdioTransport(
  server: McpServerConfig,
  command: string,
  env: Environment,
): Promise<McpTransport> {
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const inherited = Object.entries(env).filter(
    ([name, value]) => INHERITED.test(name) && value !== undefined,
  );
  const transport = new StdioClientTransport({
    command,
    args: server.args,
    cwd: server.cwd,
    env: { ...(Object.fromEntries(inherited) as Record<string, string>), ...server.env },
    stderr: "pipe",
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  let stderr = "";
  transport.stderr?.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-MAX_STDERR_CHARS);
  });

  const closeStdin = transport.close.bind(transport);
  async function stop(pid: number | null) {
    if (pid === null) return closeStdin();
    const timers = [
      setTimeout(signalChild, TERM_AFTER_MS, pid, "SIGTERM"),
      setTimeout(signalChild, KILL_AFTER_MS, pid, "SIGKILL"),
    ];
    await within(closeStdin(), GIVE_UP_AFTER_MS);
    timers.forEach(clearTimeout);
  }
  let stopping: Promise<void> | undefined;
  transport.close = () => {
    stopping ??= stop(transport.pid);
    return stopping;
  };
  return { transport, stderr: () => stderr };
}

async function httpTransport(url: string, headers: McpServerConfig["headers"]): Promise<McpTransport> {
  const { StreamableHTTPClientTransport, isJSONRPCRequest } = await import("@modelcontextprotocol/client");
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });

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

export const createTransport = (server: McpServerConfig, env: Environment) =>
  server.command === undefined
    ? httpTransport(String(server.url), server.headers)
    : stdioTransport(server, server.command, env);
