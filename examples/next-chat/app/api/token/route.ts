import { cookies } from "next/headers";
import { failure, publicUrl, runlease } from "../../runlease";

/** A real shop would take the user from its own login, and limit how often each may ask. */
export async function POST() {
  const jar = await cookies();
  const userId = jar.get("visitor")?.value ?? crypto.randomUUID();
  jar.set("visitor", userId, { httpOnly: true, sameSite: "strict" });
  return runlease.tokens
    .create({ agent: "support", sessionId: `support-${userId}`, userId, maxMessages: 50 })
    .then((token) => Response.json({ ...token, url: publicUrl }), failure);
}
