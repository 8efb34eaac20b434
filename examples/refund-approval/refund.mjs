import { createClient } from "runlease";

const [orderId = "A-1002", cents = "12500"] = process.argv.slice(2);

const client = createClient();
try {
  const { runRef } = await client.submit({
    task: "Refund this order, and say in one sentence what happened.",
    inputs: { orderId, cents: Number(cents) },
    limits: { maxCostUsd: 0.25, approvalTimeoutMs: 24 * 60 * 60 * 1000 },
  });

  for await (const { event, data } of client.stream(runRef)) {
    if (event !== "state") continue;
    for (const call of data.waitingFor?.calls ?? []) {
      console.log(`${call.name} ${JSON.stringify(call.arguments)} waits for a decision (${call.kind}):`);
      // The time binds the decision to this question: after a crash, the same call may be asked about again.
      const ids = `${runRef} ${call.callId} --requested-at ${call.requestedAt}`;
      console.log(`  runlease approve ${ids}`);
      console.log(`  runlease deny ${ids} --reason "Say why"`);
    }
  }

  const run = await client.get(runRef);
  console.log(`The run ended ${run.state}: ${run.result ?? run.error}`);
  if (run.state !== "completed") process.exitCode = 1;
} finally {
  await client.close();
}
