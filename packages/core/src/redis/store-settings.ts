import type { ConnectionOptions } from "./connection.js";
import type { TroubleLog } from "./troubles.js";

export interface StoreSettings extends ConnectionOptions {
  /** Starts every key, so that several deployments can share a Redis. Default `runlease`. */
  prefix?: string;
  /** Fixed by the first process to connect. Leave it out to use the stored count, or 1. */
  shards?: number;
  /** `id:base64,…`. The first key encrypts, and all of them decrypt. */
  encryptionKeys?: string;
  /** With true, the deployment refuses content from processes without keys, until one starts with false. */
  requireEncryption?: boolean;
}

export interface StoreRole {
  log?: TroubleLog;
  /** Hears once of a setting that is probably a mistake. */
  onWarning?(message: string): void;
  /** A worker or a producer, which needs every command. A client is refused only what it cannot finish. */
  isService?: boolean;
  /** It writes no content, so it needs no keys. */
  onlyLooks?: boolean;
}
