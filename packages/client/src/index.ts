export * from "./api.js";
export * from "./urls.js";
