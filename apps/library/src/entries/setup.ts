export { createProducer, createWorker, jsonLogger, loadConfigFile } from "../apps.js";
export { PARSERS, type Parser } from "../parsers.js";
export {
  proxySettings,
  SETTINGS,
  type Settings,
  setting,
  withSettings,
  withStoreSettings,
} from "../settings.js";
