import type { StoreRole, StoreSettings } from "../../redis/store.js";
import { Store } from "../../redis/store.js";
import { CallbackHosts } from "./hosts.js";
import { checkSecret } from "./secret.js";
export interface StoreOptions extends StoreSettings {
  /** The hosts that a `callbackUrl` may name, separated by commas: `host`, `host:port` or `*.domain`. */
  callbackHosts?: string;
  /** Signs callbacks: `whsec_` and base64. Workers and producers that have it deliver them. */
  webhookSecret?: string;
}

/** A store, with the settings of callbacks that whoever submits or delivers must have. */
export class Deployment extends Store {
  readonly callbackHosts: CallbackHosts;
  readonly webhookSecret: string | undefined;

  constructor(options: StoreOptions = {}, role?: StoreRole) {
    // Before a connection is opened, which a bad setting would leave behind.
    const [hosts, secret] = [new CallbackHosts(options.callbackHosts), checkSecret(options.webhookSecret)];
    super(options, role);
    this.callbackHosts = hosts;
    this.webhookSecret = secret;
  }
}
