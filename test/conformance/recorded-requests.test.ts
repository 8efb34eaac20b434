import { startSimulatedApi } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { RECORDINGS } from "./recordings.js";

const api = await startSimulatedApi({ log: false });
onCleanup(api.close);

/** Why it is right to answer otherwise than the service did when this was recorded. */
const EXPLAINED = {
  "sampling settings are now refused on every model": (_, answer) =>
    /^(temperature|top_k|top_p): Extra/.test(answer.error?.message),
  "it has no account, so no wrong key and no quota": ({ status }, answer) =>
    [401, 429].includes(status) && !answer.error,
  "it takes any model's name": ({ status }, answer) => status === 404 && !answer.error,
  // The service is documented to refuse this. It once let it pass between turns, which nobody should count on.
  "a repeated tool_use id is refused": (_, answer) => /ids must be unique/.test(answer.error?.message),
  // The same holds for this, which it let pass between two cited blocks.
  "a block of only white space is refused": (_, answer) => /non-whitespace text/.test(answer.error?.message),
  "the recording lacks the oversized prompt": ({ request, response }, answer) =>
    /prompt is too long/.test(response.error?.message) &&
    JSON.stringify(request).length < 100_000 &&
    !answer.error,
};

async function verdictOn(recording) {
  const response = await fetch(api.url + recording.route, {
    method: "POST",
    headers: { "x-api-key": api.apiKey },
    body: JSON.stringify(recording.request),
  });
  const text = await response.text();
  if (response.status === recording.status) return "answered as the service did";
  const answer = response.ok ? {} : JSON.parse(text);
  const [why] = Object.entries(EXPLAINED).find(([, applies]) => applies(recording, answer)) ?? [];
  return why ?? `${recording.name}: ${response.status} ${answer.error?.message}`;
}

test("each recorded request is answered as the service answered it, or the difference is accounted for", async () => {
  const counts = {};
  for (const recording of RECORDINGS.filter(({ request }) => request)) {
    const verdict = await verdictOn(recording);
    counts[verdict] = (counts[verdict] ?? 0) + 1;
  }
  expect(counts).toMatchInlineSnapshot(`
    {
      "a block of only white space is refused": 1,
      "a repeated tool_use id is refused": 2,
      "answered as the service did": 421,
      "it has no account, so no wrong key and no quota": 5,
      "it takes any model's name": 2,
      "sampling settings are now refused on every model": 8,
      "the recording lacks the oversized prompt": 1,
    }
  `);
});
