import { createClient } from "runlease";
import { submitRuns } from "./batches.js";
import { serve, settings } from "./serve.js";

await serve({
  /** From connecting to closing, which waits for the last job to be in its queue. */
  async submit({ from = 0, runs, fields }) {
    const startMs = performance.now();
    const client = createClient({ redis: settings.store.url });
    await submitRuns(client, from, runs, fields);
    await client.close();
    return (performance.now() - startMs) / 1000;
  },
});
