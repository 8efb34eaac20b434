import type { Client } from "@runlease/contract";
import type { Deployment } from "@runlease/core/features";
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Callers } from "../auth/callers.js";
import type { ProducerMetrics } from "../metrics.js";
import type { Traffic } from "./traffic.js";

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface Context {
  store: Deployment;
  client: Client;
  callers: Callers;
  traffic: Traffic;
  metrics: ProducerMetrics;
}

/** Adds one resource's routes. */
export type Routes = (api: Api, context: Context) => void;
