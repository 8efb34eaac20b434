export { buildInspector as setup } from "../../scripts/inspector.mjs";
