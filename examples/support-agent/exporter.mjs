// The other system. It needs no key and no library: the token is all that it has.
import { workOffExports } from "./jobs.mjs";

const { RUNLEASE_URL = "http://127.0.0.1:7420" } = process.env;

await workOffExports(async ({ orderId, completionToken }) => {
  const charges = [
    { cents: 4900, status: "paid" },
    { cents: 4900, status: "pending" },
  ];
  const response = await fetch(`${RUNLEASE_URL}/v1/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ token: completionToken, result: { orderId, charges, settlesInSeconds: 3 } }),
  });
  // Sending the same result again is safe, so after an outage the job stays for the next time.
  if (response.status >= 500) throw new Error(await response.text());
  console.log(`Exported ${orderId}: HTTP ${response.status}`);
});
