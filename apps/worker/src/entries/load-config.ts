export { loadConfig } from "../config/load.js";
