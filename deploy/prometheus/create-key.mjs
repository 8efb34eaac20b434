// Usage: RUNLEASE_ADMIN_KEY=... node create-key.mjs PRODUCER_URL FILE
// Leaves a read-only API key in FILE. One that is there and still works is kept.
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const [url, file] = process.argv.slice(2);
const { RUNLEASE_ADMIN_KEY: adminKey } = process.env;
const bearer = (key) => ({ authorization: `Bearer ${key}` });

const kept = existsSync(file) && (await fetch(`${url}/metrics`, { headers: bearer(readFileSync(file)) }));
if (!kept?.ok) {
  const response = await fetch(`${url}/v1/keys`, {
    method: "POST",
    headers: { ...bearer(adminKey), "content-type": "application/json" },
    body: JSON.stringify({ name: "prometheus", scopes: ["read"] }),
  });
  const { key, error } = await response.json();
  if (!response.ok) throw new Error(`The producer made no key. ${error.message}`);
  writeFileSync(file, key);
}
