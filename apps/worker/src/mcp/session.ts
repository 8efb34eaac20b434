import type { CallToolRequestParams } from "@modelcontextprotocol/client";
import { messageOf, shorten } from "@runlease/contract";
import { MAX_TIMER_MS } from "@runlease/core/agent";
import { z } from "zod";
import type { McpServerConfig } from "../config/mcp-server.js";
import { NotSent } from "./stdio.js";
import type { Surroundings } from "./transport.js";
import { createTransport, STREAM_ENDED } from "./transport.js";

export type CallEnding =
  | { kind: "answered"; result: Record<string, unknown> }
  /** The server refused the call or never got it. */
  | { kind: "failed"; reason: string }
  /** The server no longer knows this session, and did not run the call. */
  | { kind: "expired" }
  | { kind: "unknown" };

/** One process, or one HTTP session. */
export interface McpSession {
  /** As the server listed them, unchecked. */
  tools: unknown[];
  instructions: string | undefined;
  call(params: CallToolRequestParams, signal: AbortSignal): Promise<CallEnding>;
  /** Resolves when the process has exited or the session is closed. */
  closed: Promise<void>;
  close(): Promise<void>;
}

// The client's own schemas refuse a whole list for one odd tool, and a whole result for one odd block.
const anyResult = z.looseObject({});
const toolPage = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const MAX_PAGES = 200;
const START_TIMEOUT_MS = 60_000;
// The tool's own limit ends a call, through its signal.
const NO_TIMEOUT_MS = MAX_TIMER_MS;
const NEVER_CONNECTED = new Set<unknown>([
  "ECONNREFUSED",
  "ENOTFOUND",
  "EAI_AGAIN",
  "UND_ERR_CONNECT_TIMEOUT",
]);

const causeOf = (error: unknown) => (error as { cause?: NodeJS.ErrnoException } | undefined)?.cause;

function whyNotStarted(error: unknown, stderr: string, server: McpServerConfig) {
  const cause = causeOf(error);
  const status = (error as { status?: number } | undefined)?.status;
  const detail = status ? `HTTP ${status}` : cause && (cause.message || cause.code);
  const isMissing = (error as NodeJS.ErrnoException | undefined)?.code === "ENOENT";
  let reason = isMissing ? `the command "${server.command}" or its cwd was not found` : messageOf(error);
  if (detail) reason += ` (${detail})`;
  if (stderr.trim()) reason += `. It wrote: ${stderr.trim()}`;
  for (const secret of Object.values({ ...server.env, ...server.headers })) {
    if (secret.length >= 8) reason = reason.replaceAll(secret, "[hidden]");
  }
  return shorten(reason.replace(/[\p{Cc}\s]+/gu, " "), 2_000);
}

/** Connects and lists the tools. If it throws, nothing is left running. */
export async function openSession(
  server: McpServerConfig,
  surroundings: Surroundings,
  signal: AbortSignal,
): Promise<McpSession> {
  const { Client, ProtocolError, SdkError, SdkErrorCode, SdkHttpError } = await import(
    "@modelcontextprotocol/client"
  );
  const { transport, stderr } = await createTransport(server, surroundings);
  const client = new Client({ name: "runlease", version: "1" }, { logger: {} });
  const closed = new Promise<void>((resolve) => {
    client.onclose = resolve;
  });

  /** Anything that does not prove that the call was refused leaves its outcome unknown. */
  function classify(error: unknown): CallEnding {
    if (error instanceof ProtocolError) {
      return error.message.includes(STREAM_ENDED)
        ? { kind: "unknown" }
        : { kind: "failed", reason: [error.message, JSON.stringify(error.data)].filter(Boolean).join("\n") };
    }
    if (error instanceof SdkHttpError && error.status < 500 && error.status !== 408) {
      // The protocol says 404 for a forgotten session. Many servers say 400.
      const isExpired = transport.sessionId !== undefined && [400, 404].includes(error.status);
      return isExpired
        ? { kind: "expired" }
        : { kind: "failed", reason: `The server refused the call (HTTP ${error.status}).` };
    }
    const isUnsent =
      error instanceof SdkError
        ? error.code === SdkErrorCode.NotConnected
        : error instanceof NotSent || NEVER_CONNECTED.has(causeOf(error)?.code);
    return isUnsent
      ? { kind: "failed", reason: "The server cannot be reached, so the call was not sent." }
      : { kind: "unknown" };
  }

  async function call(params: CallToolRequestParams, callSignal: AbortSignal): Promise<CallEnding> {
    try {
      // Not `callTool`, which throws away the result of a call that ran when it misses its output schema.
      const options = { signal: callSignal, timeout: NO_TIMEOUT_MS };
      return {
        kind: "answered",
        result: await client.request({ method: "tools/call", params }, anyResult, options),
      };
    } catch (error) {
      return classify(error);
    }
  }

  async function listTools() {
    const tools: unknown[] = [];
    const cursors = new Set<string | undefined>(client.getServerCapabilities()?.tools ? [undefined] : []);
    for (const cursor of cursors) {
      if (cursors.size > MAX_PAGES) throw new Error(`its list of tools has more than ${MAX_PAGES} pages`);
      const request = { method: "tools/list", params: cursor ? { cursor } : {} };
      const page = await client.request(request, toolPage, { signal, timeout: START_TIMEOUT_MS });
      tools.push(...page.tools);
      if (page.nextCursor) cursors.add(page.nextCursor);
    }
    return tools;
  }

  try {
    signal.throwIfAborted();
    await client.connect(transport, { signal, timeout: START_TIMEOUT_MS });
    return {
      tools: await listTools(),
      instructions: client.getInstructions(),
      call,
      closed,
      close: () => transport.close(),
    };
  } catch (cause) {
    await transport.close();
    throw new Error(whyNotStarted(cause, stderr(), server));
  }
}
