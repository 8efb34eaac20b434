export * from "@runlease/core/testing/index.js";
