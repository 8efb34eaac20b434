import type { Json, JsonObject } from "@runlease/contract";
import { forEachToken, isJsonObject, mayBeRounded, messageOf, parseJson, shorten } from "@runlease/contract";

export type CallInput = { input: JsonObject; wasMended: boolean } | { problem: string; isCutOff: boolean };

/** A raw line break or tab in a string can only mean itself. Also says whether the text ends with something open. */
function inspect(json: string) {
  let [escaped, copied, depth] = ["", 0, 0];
  forEachToken(json, (token, at) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (!token.startsWith('"')) return;
    escaped +=
      json.slice(copied, at) +
      token.replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1));
    copied = at + token.length;
  });
  return { escaped: escaped + json.slice(copied), isCutOff: depth > 0 };
}

/** A tool call's arguments from their JSON. Nothing is guessed: what is not evident goes back to the model. */
export function parseCallInput(json: string, wasMended = false): CallInput {
  let input: unknown;
  try {
    input = parseJson(json);
  } catch (error) {
    const { escaped, isCutOff } = inspect(json);
    if (escaped !== json) return parseCallInput(escaped, true);
    return { problem: `${messageOf(error)} You sent: ${shorten(json, 2000)}`, isCutOff };
  }
  // Some models encode the whole object twice.
  if (typeof input === "string" && input.trimStart().startsWith("{")) return parseCallInput(input, true);
  if (isJsonObject(input) || input === null) return { input: input ?? {}, wasMended };
  return { problem: `They must be a JSON object. You sent: ${shorten(json, 2000)}`, isCutOff: false };
}

const holdsRounded = (value: Json): boolean =>
  typeof value === "object" && value !== null ? Object.values(value).some(holdsRounded) : mayBeRounded(value);

/** Arguments that came whole, inside an event that has been parsed already. */
export function givenCallInput(input: Json | undefined): CallInput {
  if (typeof input === "string" && input.trim()) return parseCallInput(input, true);
  if (input && holdsRounded(input)) {
    return {
      problem: "A number has too many digits to be read exactly. Put it in quotes, as a string.",
      isCutOff: false,
    };
  }
  return isJsonObject(input) ? { input, wasMended: false } : parseCallInput(JSON.stringify(input || null));
}
