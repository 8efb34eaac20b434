import { randomUUID } from "node:crypto";
import { createClient } from "runlease";

const given = process.argv.slice(2);
const questions =
  given.length > 0
    ? given
    : [
        "How does Redis's append-only file survive a crash?",
        "What can a failover lose in spite of it?",
        "Which settings would you choose for a job queue?",
      ];

const client = createClient();
// Each question sees the answers before it.
const sessionId = randomUUID();
try {
  for (const task of questions) {
    const run = await client.wait((await client.submit({ agent: "researcher", task, sessionId })).runRef);
    if (run.state !== "completed") {
      console.error(`The run ended ${run.state}: ${run.error}`);
      process.exitCode = 1;
      break;
    }
    console.log(`Q: ${task}\nA: ${run.result}`);
    for (const url of new Set(run.citations?.map((citation) => citation.url))) console.log(`Source: ${url}`);
    const { webSearches = 0, estimatedCostUsd } = run.usage ?? {};
    console.log(
      `Searches: ${webSearches}, compactions: ${run.compactions}, cost: $${estimatedCostUsd?.toFixed(3)}`,
    );
    console.log(
      run.simulated ? "This result is simulated: no model was called, and nothing was searched.\n" : "",
    );
  }
} finally {
  await client.close();
}
