import { createHash } from "node:crypto";
import { appendFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";

// Local stand-ins for a payment service and a mail service. What they do is kept as files.
const DIR = ".runlease/refund-approval";

/** Like a real payment service, it gives one refund for one key, however often it is asked. */
export async function createRefund(refund: { orderId: string; cents: number }, idempotencyKey: string) {
  const refundId = `re_${createHash("sha256").update(idempotencyKey).digest("hex").slice(0, 16)}`;
  await mkdir(DIR, { recursive: true });
  await writeFile(join(DIR, `${refundId}.json`), JSON.stringify(refund));
  return { refundId, ...refund };
}

/** It takes no key, so two calls send two mails. */
export async function sendMail(mail: { orderId: string; text: string }) {
  await mkdir(DIR, { recursive: true });
  await appendFile(join(DIR, "mail.jsonl"), `${JSON.stringify(mail)}\n`);
}
