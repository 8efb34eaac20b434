import { ThreadChecker } from "../../checking/checker.js";
import type { ProxySettings } from "../../outgoing/proxy-settings.js";
import { Store } from "../../redis/store.js";
import type { StoreRole, StoreSettings } from "../../redis/store-settings.js";
import { CallbackHosts } from "./hosts.js";
import { checkSecret } from "./secret.js";
export interface StoreOptions extends StoreSettings {
  /** The hosts that a `callbackUrl` may name, separated by commas: `host`, `host:port` or `*.domain`. */
  callbackHosts?: string;
  /** Signs callbacks: `whsec_` and base64. Workers and producers that have it deliver them. */
  webhookSecret?: string;
  /** For every outgoing call: to the provider, to MCP servers and to callbacks' receivers. */
  proxy?: ProxySettings;
}

/** A store, with what else is needed to submit runs and to deliver callbacks. */
export class Deployment extends Store {
  readonly callbackHosts: CallbackHosts;
  readonly webhookSecret: string | undefined;
  readonly proxy: ProxySettings | undefined;
  /** For callers' inputs and answers. Its threads start only if a check needs them. */
  readonly checker = new ThreadChecker();

  constructor(options: StoreOptions = {}, role?: StoreRole) {
    // Before a connection is opened, which a bad setting would leave behind.
    const [hosts, secret] = [new CallbackHosts(options.callbackHosts), checkSecret(options.webhookSecret)];
    super(options, role);
    this.callbackHosts = hosts;
    this.webhookSecret = secret;
    this.proxy = options.proxy;
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.checker.close()]);
  }
}
