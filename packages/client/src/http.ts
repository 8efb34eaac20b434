export { isTerminal, RunleaseError } from "@runlease/contract";
export type * from "@runlease/contract/public-types";
export { createClient } from "./http-client.js";
export type { HttpClient } from "./methods.js";
export type { CallOptions, HttpClientOptions } from "./sender.js";
