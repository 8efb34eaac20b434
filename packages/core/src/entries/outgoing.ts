export { Outgoing } from "../outgoing/outgoing.js";
export type { ProxySettings } from "../outgoing/proxy-settings.js";
