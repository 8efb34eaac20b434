import { failure, runlease } from "../../runlease";

export const runtime = "edge";

export async function POST(request: Request) {
  const { signal } = request;
  try {
    const { runRef } = await runlease.submit(
      { agent: "triage", inputs: { text: await request.text() } },
      { signal },
    );
    // Posting the same text again finds the same run, so a caller that is told 202 can ask again.
    const run = await runlease.get(runRef, { waitMs: 20_000, signal });
    if (run.error) return failure(run.error);
    return Response.json({ team: run.result }, { status: run.outcome ? 200 : 202 });
  } catch (error) {
    return failure(error);
  }
}
