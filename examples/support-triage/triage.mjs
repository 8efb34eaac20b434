import { createClient } from "runlease";
import { z } from "zod";

const ticketId = process.argv[2] ?? "T-1001";

const Triage = z.strictObject({
  ticketId: z.string(),
  team: z.enum(["billing", "shipping", "product"]),
  urgency: z.enum(["low", "normal", "high"]),
  summary: z.string().describe("One sentence for the person who takes the ticket."),
});

const client = createClient(); // Connects to REDIS_URL.
try {
  // An equal request gets the same run back, so running this twice pays once.
  const { runRef } = await client.submit({
    task: "Triage this support ticket.",
    inputs: { ticketId },
    resultSchema: Triage,
    limits: { maxTotalTokens: 50_000 },
    reuse: "completed",
  });
  console.log(`Triaging ticket ${ticketId} in ${runRef}`);

  const run = await client.wait(runRef);
  if (run.result) {
    console.log(JSON.stringify(run.result, null, 2));
    console.log(
      `Model turns: ${run.modelTurns}, tool calls: ${run.toolCalls}, tokens: ${run.usage?.totalTokens}`,
    );
    if (run.simulated) console.log("This result is simulated: it fits the schema, but no model was called.");
  } else {
    console.error(`The run ended ${run.state}: ${run.error}`);
    process.exitCode = 1;
  }
} finally {
  await client.close();
}
