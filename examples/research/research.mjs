import { createClient } from "runlease";
import { z } from "zod";

const question = process.argv[2] ?? "What do these outages have in common?";

const client = createClient();
try {
  const { runRef } = await client.submit({
    task: "List the notes at the path. Have one sub-agent read and sum up each, then answer the question.",
    inputs: { question, path: "." },
    tools: ["spawn_agent", "files_list_directory", "files_read_text_file"],
    resultSchema: z.strictObject({ answer: z.string(), sources: z.array(z.string()) }),
    // The cost covers the sub-agents too.
    limits: { maxCostUsd: 1, maxDepth: 1, maxChildren: 5 },
  });
  const run = await client.wait(runRef);

  const { runs: children } = await client.list({ parentRef: runRef });
  for (const child of children)
    console.log(`Sub-agent ${child.state}: ${child.resultSummary ?? child.error}`);

  if (run.result) {
    console.log(`Answer: ${run.result.answer}`);
    console.log(`Sources: ${run.result.sources.join(", ")}`);
    console.log(`Sub-agents: ${children.length}, tokens in all: ${run.usage?.totalTokens}`);
    if (run.simulated) console.log("This result is simulated: no model was called.");
  } else {
    console.error(`The run ended ${run.state}: ${run.error}`);
    process.exitCode = 1;
  }
} finally {
  await client.close();
}
