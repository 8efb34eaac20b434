import type { Troubles } from "@runlease/core/redis";
import { ProcessRegistry } from "@runlease/core/service";
import { Counter, Gauge, Histogram } from "prom-client";

export type ProducerMetrics = ReturnType<typeof createMetrics>;

export function createMetrics(troubles: Troubles) {
  const registry = new ProcessRegistry();
  registry.watch(troubles);
  const registers = [registry];

  const requestSeconds = new Histogram({
    name: "runlease_http_request_duration_seconds",
    help: "Time to answer a request. Streams and long polls are left out.",
    labelNames: ["method", "route", "status"],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    registers,
  });
  const openStreams = new Gauge({
    name: "runlease_http_open_streams",
    help: "Streams and long polls that are open.",
    labelNames: ["route"],
    registers,
  });
  const chatMessages = new Counter({
    name: "runlease_chat_messages_total",
    help: "End users' messages that were taken, by what each did.",
    labelNames: ["effect"],
    registers,
  });
  return { registry, requestSeconds, openStreams, chatMessages };
}
