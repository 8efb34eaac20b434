import { defineAgent, defineConfig, defineTool } from "runlease";
import { z } from "zod";
import { createRefund } from "../refund-approval/payments.js";
import { queueExport } from "./jobs.mjs";

const exportCharges = defineTool({
  name: "export_charges",
  description: "Export all of an order's charges from the archive. It can take hours.",
  inputSchema: z.strictObject({ orderId: z.string() }),
  deferred: { timeoutMs: 4 * 60 * 60 * 1000 },
  // One key is one job, so starting it again after a crash is safe.
  onCrash: "retry",
  execute: ({ orderId }, { idempotencyKey, completionToken }) =>
    queueExport(idempotencyKey, { orderId, completionToken }),
});

const refund = defineTool({
  name: "refund",
  // Raise it when the arguments change their meaning. What was approved for this version runs on no other.
  version: "1",
  description: "Refund an amount of an order to the customer's card",
  inputSchema: z.strictObject({ orderId: z.string(), cents: z.int().positive() }),
  needsApproval: true,
  onCrash: "retry",
  execute: (args, { idempotencyKey }) => createRefund(args, idempotencyKey),
});

export const support = defineAgent({
  name: "support",
  description: "Looks into a double charge, and refunds it",
  system: "You work at the support desk of a web shop.",
  task:
    "Ask the customer which order it is, and export its charges. A pending charge may lapse by itself, so sleep for " +
    "as long as the export says. Then refund what was charged twice.",
  tools: ["ask_user", "export_charges", "sleep", "refund"],
  inputSchema: z.strictObject({ complaint: z.string() }),
  resultSchema: z.strictObject({ refundedCents: z.int(), reply: z.string() }),
  limits: { maxCostUsd: 0.5 },
});

export default defineConfig({ tools: [exportCharges, refund], agents: [support] });
