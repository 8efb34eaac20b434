import { readFile } from "node:fs/promises";
import { defineConfig, defineTool } from "runlease";
import { z } from "zod";

async function find(kind: "tickets" | "orders", id: string) {
  const data = JSON.parse(await readFile(new URL("data.json", import.meta.url), "utf8"));
  const found = data[kind].find((item: { id: string }) => item.id === id);
  // The model gets the message as an error result, and can try another id.
  if (!found) throw new Error(`None of the ${kind} has the id ${id}.`);
  return found;
}

const getTicket = defineTool({
  name: "get_ticket",
  description: "Read a support ticket: its subject, its text and the order that it is about",
  inputSchema: z.strictObject({ ticketId: z.string().meta({ examples: ["T-1001"] }) }),
  onCrash: "retry", // It only reads, so running it again does no harm.
  execute: ({ ticketId }) => find("tickets", ticketId),
});

const getOrder = defineTool({
  name: "get_order",
  description: "Read an order: its item, its delivery status and each charge made for it",
  inputSchema: z.strictObject({ orderId: z.string().meta({ examples: ["A-1001"] }) }),
  onCrash: "retry",
  execute: ({ orderId }) => find("orders", orderId),
});

export default defineConfig({
  system: "You work at the support desk of a web shop. Check a ticket against its order before you judge it.",
  tools: [getTicket, getOrder],
});
