import { ThreadChecker } from "../../checking/checker.js";
import type { ProxySettings } from "../../outgoing/proxy-settings.js";
import { DEFAULT_PREFIX } from "../../redis/keys.js";
import { Store } from "../../redis/store.js";
import type { StoreRole, StoreSettings } from "../../redis/store-settings.js";
import { Archive } from "../archive/archive.js";
import { Database } from "../archive/database.js";
import { CallbackHosts } from "./hosts.js";
import { checkSecret } from "./secret.js";
export interface StoreOptions extends StoreSettings {
  /** The hosts that a `callbackUrl` may name, separated by commas: `host`, `host:port` or `*.domain`. */
  callbackHosts?: string;
  /** Signs callbacks: `whsec_` and base64. Workers and producers that have it deliver them. */
  webhookSecret?: string;
  /** PostgreSQL, to which finished runs are copied. With "off", retention stops waiting for one. */
  archiveUrl?: string;
  /** For every outgoing call: to the provider, to MCP servers and to callbacks' receivers. */
  proxy?: ProxySettings;
}

/** A store, with what else is needed to submit runs, to deliver callbacks and to reach the archive. */
export class Deployment extends Store {
  readonly callbackHosts: CallbackHosts;
  readonly webhookSecret: string | undefined;
  readonly proxy: ProxySettings | undefined;
  readonly archive: Archive | undefined;
  readonly turnsArchiveOff: boolean;
  /** For callers' inputs and answers. Its threads start only if a check needs them. */
  readonly checker = new ThreadChecker();

  constructor(options: StoreOptions = {}, role?: StoreRole) {
    // Before a connection is opened, which a bad setting would leave behind.
    const [hosts, secret] = [new CallbackHosts(options.callbackHosts), checkSecret(options.webhookSecret)];
    const { archiveUrl, prefix = DEFAULT_PREFIX } = options;
    const db = archiveUrl && archiveUrl !== "off" ? new Database(archiveUrl, prefix) : undefined;
    super(options, role);
    this.archive = db && new Archive(db, this.codec);
    this.turnsArchiveOff = archiveUrl === "off";
    this.callbackHosts = hosts;
    this.webhookSecret = secret;
    this.proxy = options.proxy;
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.checker.close(), this.archive?.db.close()]);
  }
}
