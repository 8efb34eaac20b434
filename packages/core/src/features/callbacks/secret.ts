import { invalid } from "@runlease/contract";

/** The secret without the line end that a file gives it. One that could sign nothing is refused at the start. */
export function checkSecret(given: string | undefined): string | undefined {
  const secret = given?.trim() || undefined;
  const base64 = secret?.replace(/^whsec_/, "");
  if (base64 === undefined || (base64 && Buffer.from(base64, "base64").toString("base64") === base64))
    return secret;
  throw invalid(
    'RUNLEASE_WEBHOOK_SECRET must be whsec_ followed by base64. Make one with: echo "whsec_$(openssl rand -base64 32)"',
  );
}
