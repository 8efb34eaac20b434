export * from "@runlease/simulator";
