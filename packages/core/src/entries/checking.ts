export { ThreadChecker } from "../checking/checker.js";
export { LocalShare } from "../checking/local-share.js";
