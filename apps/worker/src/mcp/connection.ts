import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolRequestParams } from "@modelcontextprotocol/client";
import { messageOf, RunleaseError } from "@runlease/contract";
import { unlessAborted } from "@runlease/core/logging";
import type { Logger } from "pino";
import type { McpServerConfig } from "../config/mcp-server.js";
import type { CallEnding, McpSession } from "./session.js";
import { openSession } from "./session.js";
import type { Surroundings } from "./transport.js";

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
const STABLE_AFTER_MS = 30_000;

const NOT_SENT = {
  kind: "failed",
  reason: "The server is not available, so the call was not sent.",
} as const;

/** Keeps one server connected for the life of the worker. */
export class McpConnection {
  readonly #name: string;
  readonly #server: McpServerConfig;
  readonly #surroundings: Surroundings;
  readonly #log: Logger;
  readonly #stop = new AbortController();
  /** Emits "attempt" after each try to connect again. */
  readonly #events = new EventEmitter().setMaxListeners(0);
  /** Every open session with its calls in flight. An expired one stays until they have ended. */
  readonly #inFlight = new Map<McpSession, number>();
  #current: McpSession | undefined;
  #connecting: Promise<unknown> | undefined;
  #failuresInARow = 0;
  #openedAtMs = 0;

  constructor(
    name: string,
    server: McpServerConfig,
    { log, ...surroundings }: Surroundings & { log: Logger },
  ) {
    this.#name = name;
    this.#server = server;
    this.#surroundings = surroundings;
    this.#log = log;
  }

  async start(): Promise<Pick<McpSession, "tools" | "instructions">> {
    const opening = this.#open();
    this.#connecting = Promise.allSettled([opening]);
    try {
      return await opening;
    } catch (error) {
      const message = `The MCP server "${this.#name}" did not start; check mcpServers.${this.#name}: ${messageOf(error)}`;
      throw new RunleaseError("UNAVAILABLE", message);
    }
  }

  /** While the server is down, waits up to `waitMs` for the next try to connect. */
  async call(
    params: CallToolRequestParams,
    signal: AbortSignal,
    waitMs: number,
  ): Promise<Exclude<CallEnding, { kind: "expired" }>> {
    const first = await this.#send(params, signal, waitMs);
    const ending = first.kind === "expired" ? await this.#send(params, signal, waitMs) : first;
    return ending.kind === "expired"
      ? { kind: "failed", reason: "The server refused the call, also in a new session." }
      : ending;
  }

  async close() {
    this.#stop.abort();
    this.#current = undefined;
    this.#events.emit("attempt");
    await this.#connecting;
    await Promise.all([...this.#inFlight.keys()].map((session) => session.close()));
  }

  async #send(params: CallToolRequestParams, signal: AbortSignal, waitMs: number): Promise<CallEnding> {
    if (!this.#current && !this.#stop.signal.aborted) await this.#nextAttempt(signal, waitMs);
    const session = this.#current;
    if (!session || signal.aborted) return NOT_SENT;
    this.#count(session, 1);
    const ending = await session.call(params, signal);
    if (ending.kind === "answered") this.#failuresInARow = 0;
    if (ending.kind === "expired") this.#replace(session);
    if (this.#count(session, -1) === 0 && session !== this.#current) void session.close();
    return ending;
  }

  #count(session: McpSession, change: number) {
    const calls = this.#inFlight.get(session);
    if (calls === undefined) return 0;
    this.#inFlight.set(session, calls + change);
    return calls + change;
  }

  async #nextAttempt(signal: AbortSignal, waitMs: number) {
    const giveUp = new AbortController();
    const abort = () => giveUp.abort();
    const timer = setTimeout(abort, signal.aborted ? 0 : waitMs);
    signal.addEventListener("abort", abort);
    await unlessAborted(once(this.#events, "attempt", { signal: giveUp.signal }));
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }

  async #open() {
    const session = await openSession(this.#server, this.#surroundings, this.#stop.signal);
    this.#inFlight.set(session, 0);
    if (!this.#stop.signal.aborted) this.#current = session;
    this.#openedAtMs = performance.now();
    void session.closed.then(() => {
      this.#inFlight.delete(session);
      this.#replace(session);
    });
    return session;
  }

  #replace(session: McpSession) {
    if (session !== this.#current) return;
    this.#current = undefined;
    if (performance.now() - this.#openedAtMs > STABLE_AFTER_MS) this.#failuresInARow = 0;
    this.#log.warn({ mcpServer: this.#name }, "lost the MCP server; connecting again");
    this.#connecting = this.#reconnect();
  }

  async #reconnect() {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      const failures = this.#failuresInARow++;
      const delayMs = failures === 0 ? 0 : Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), MAX_BACKOFF_MS);
      try {
        await sleep(delayMs, undefined, { signal });
        await this.#open();
        return this.#log.info({ mcpServer: this.#name }, "the MCP server is back");
      } catch {
        // The cause quotes the server's own words, which may by now hold a run's content.
        if (!signal.aborted)
          this.#log.warn({ mcpServer: this.#name, failures }, "the MCP server did not start");
      } finally {
        this.#events.emit("attempt");
      }
    }
  }
}
