import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Transport } from "@modelcontextprotocol/client";
import spawn from "cross-spawn";
import type { McpServerConfig } from "../config/mcp-server.js";

export type Environment = Record<string, string | undefined>;

const INHERITED = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_[A-Z]+)$/;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const MAX_STDERR_CHARS = 4_000;
/** A stopping worker has less than a second for this. */
export const TERM_AFTER_MS = 250;
const KILL_AFTER_MS = 600;
const GIVE_UP_AFTER_MS = 900;

/** Ends the wait without keeping the process alive for the rest of it. */
export const within = (work: Promise<unknown>, ms: number) =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

/** The whole group, since a launcher such as npx leaves the work to a child of its own. */
function signalGroup(child: ChildProcess, signal: NodeJS.Signals) {
  try {
    if (child.pid) process.kill(-child.pid, signal);
  } catch {
    // It has just exited, or the system has no groups.
    child.kill(signal);
  }
}

/**
 * A server in a process group of its own. The MCP client's transport leaves it in ours, where a terminal's Ctrl-C
 * would kill it in the middle of the calls that the worker is draining.
 */
export async function stdioTransport(
  server: McpServerConfig,
  command: string,
  env: Environment,
): Promise<McpTransport> {
  const [{ ReadBuffer, serializeMessage }, { getDefaultEnvironment }] = await Promise.all([
    import("@modelcontextprotocol/client"),
    import("@modelcontextprotocol/client/stdio"),
  ]);
  const inherited = Object.entries(env).filter(
    ([name, value]) => INHERITED.test(name) && value !== undefined,
  );
  const messages = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  let child: ChildProcess | undefined;
  let closed: Promise<unknown> = Promise.resolve();
  let stopping: Promise<void> | undefined;
  let stderr = "";
  const report = (error: unknown) => transport.onerror?.(error as Error);

  function read(chunk: Buffer) {
    try {
      messages.append(chunk);
    } catch (error) {
      report(error);
      void transport.close();
    }
    for (;;) {
      try {
        const message = messages.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch (error) {
        report(error);
      }
    }
  }

  async function stop(running: ChildProcess) {
    running.stdin?.end();
    const timers = [
      setTimeout(signalGroup, TERM_AFTER_MS, running, "SIGTERM"),
      setTimeout(signalGroup, KILL_AFTER_MS, running, "SIGKILL"),
    ];
    await within(closed, GIVE_UP_AFTER_MS);
    timers.forEach(clearTimeout);
  }

  const transport: Transport = {
    async start() {
      const started = spawn(command, server.args ?? [], {
        cwd: server.cwd,
        env: { ...getDefaultEnvironment(), ...Object.fromEntries(inherited), ...server.env },
        detached: process.platform !== "win32",
        windowsHide: true,
      });
      child = started;
      closed = new Promise((resolve) => started.once("close", resolve)).then(() => {
        child = undefined;
        transport.onclose?.();
      });
      for (const source of [started, started.stdin, started.stdout]) source?.on("error", report);
      started.stdout?.on("data", read);
      started.stderr?.on("data", (chunk) => {
        stderr = (stderr + chunk).slice(-MAX_STDERR_CHARS);
      });
      await once(started, "spawn");
    },
    async send(message) {
      if (!child?.stdin || stopping) throw new NotSent();
      child.stdin.write(serializeMessage(message));
    },
    async close() {
      if (child) stopping ??= stop(child);
      await stopping;
    },
  };
  return { transport, stderr: () => stderr };
}

/** The server had gone before the message was written. */
export class NotSent extends Error {
  constructor() {
    super("the server is not running");
  }
}

export interface McpTransport {
  transport: Transport;
  /** The end of what a child wrote to stderr. It may hold content, so it is never logged. */
  stderr(): string;
}
