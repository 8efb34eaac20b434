import { defineConfig, defineTool } from "runlease";
import { z } from "zod";
import { createRefund, sendMail } from "./payments.js";

const refund = defineTool({
  name: "refund",
  description: "Refund an amount of an order to the customer's card",
  inputSchema: z.strictObject({ orderId: z.string(), cents: z.int().positive() }),
  needsApproval: ({ cents }) => cents > 10_000,
  // The key stays the same after a crash, and the payment service honours it, so a repeat is safe.
  onCrash: "retry",
  execute: (args, { idempotencyKey }) => createRefund(args, idempotencyKey),
});

const sendReceipt = defineTool({
  name: "send_receipt",
  description: "Mail the customer of an order",
  inputSchema: z.strictObject({ orderId: z.string(), text: z.string() }),
  // A repeat would be a second mail, so after a crash a person says whether the first one left.
  onCrash: "ask",
  execute: sendMail,
});

export default defineConfig({
  system: "You handle refunds for a web shop. Once a refund has gone through, send the customer a receipt.",
  tools: [refund, sendReceipt],
});
