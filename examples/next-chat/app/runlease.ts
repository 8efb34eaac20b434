import { createClient, RunleaseError } from "runlease-http";

const { RUNLEASE_URL = "http://127.0.0.1:7420", RUNLEASE_PUBLIC_URL, RUNLEASE_API_KEY } = process.env;

/** For routes only: it holds the API key. */
export const runlease = createClient({ url: RUNLEASE_URL, apiKey: RUNLEASE_API_KEY });

/** The producer's address as browsers reach it. */
export const publicUrl = RUNLEASE_PUBLIC_URL ?? RUNLEASE_URL;

/** The cause goes to the log, since it can name servers and keys. */
export function failure(error: unknown) {
  console.error(error);
  const isBadInput = error instanceof RunleaseError && error.code === "INVALID_INPUT";
  return Response.json({ error: "That did not work. Please try again." }, { status: isBadInput ? 400 : 503 });
}
