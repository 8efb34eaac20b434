import type { Connection, ConnectionOptions } from "./connection.js";
import { connect } from "./connection.js";
import type { Troubles } from "./troubles.js";

/** Called with null whenever messages may have been missed: once subscribed, and after each reconnection. */
export type Listener = (message: string | null) => void;

const PING_EVERY_MS = 5000;

/** All of a process's subscriptions, on one connection. A message only ever says "look again". */
export class Subscriptions {
  private readonly channels = new Map<string, { listeners: Set<Listener>; subscribed: Promise<unknown> }>();
  private connection: Connection | undefined;
  private pinger: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private readonly options: ConnectionOptions,
    private readonly troubles: Troubles,
  ) {}

  /** Returns the function that unsubscribes. */
  subscribe(name: string, listener: Listener): () => void {
    if (this.isClosed) {
      // A connection opened now would never be closed.
      queueMicrotask(() => listener(null));
      return () => {};
    }
    const connection = this.open();
    const channel = this.channels.get(name) ?? {
      listeners: new Set(),
      subscribed: connection.subscribe(name).catch(this.troubles.reporter("subscribe")),
    };
    this.channels.set(name, channel);
    channel.listeners.add(listener);
    void channel.subscribed.then(() => channel.listeners.has(listener) && listener(null));
    return () => {
      if (!channel.listeners.delete(listener) || channel.listeners.size > 0) return;
      this.channels.delete(name);
      connection.unsubscribe(name).catch(this.troubles.reporter("subscribe"));
    };
  }

  /** Listeners are told, so that they find the store closed and stop waiting. */
  close() {
    this.isClosed = true;
    clearInterval(this.pinger);
    this.connection?.disconnect();
    this.tellAll();
  }

  private tellAll() {
    for (const { listeners } of this.channels.values()) for (const listener of listeners) listener(null);
  }

  private open(): Connection {
    if (this.connection) return this.connection;
    const connection = connect(this.options);
    this.connection = connection;
    connection.on("error", this.troubles.reporter("connection"));
    connection.on("message", (name: string, message: string) => {
      for (const listener of this.channels.get(name)?.listeners ?? []) listener(message);
    });
    connection.on("ready", () => this.tellAll());
    // Only a command that goes unanswered reveals a half-open connection.
    this.pinger = setInterval(() => {
      if (connection.status === "ready") connection.ping().catch(this.troubles.reporter("connection"));
    }, PING_EVERY_MS).unref();
    return connection;
  }
}
