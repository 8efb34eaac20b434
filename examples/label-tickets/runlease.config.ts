import { defineAgent, defineConfig } from "runlease";
import { z } from "zod";

const label = defineAgent({
  name: "label",
  system: "You work at the support desk of a web shop.",
  task: "Say which team should take this ticket, and whether it is urgent.",
  // A cell is text unless its column asks for a number, so the ids keep their zeros.
  inputSchema: z.object({ ticketId: z.string(), text: z.string(), orderTotal: z.number().optional() }),
  resultSchema: z.object({ team: z.enum(["billing", "shipping", "product"]), isUrgent: z.boolean() }),
  // A call reserves this much against the file's cap, so a low limit lets more rows go in one batch.
  limits: { maxOutputTokens: 1000 },
});

export default defineConfig({
  agents: [label],
  // For a quick try. The defaults, 10 s and 30 s, suit real batches.
  batch: { gatherMs: 500, pollMs: 500 },
});
