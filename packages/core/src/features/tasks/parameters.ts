import type { Json, JsonObject, Parameter } from "@runlease/contract";
import { invalid, isJsonObject, MAX_REQUEST_BYTES, tooLarge } from "@runlease/contract";

const PLACEHOLDER = /\{\{\s*parameters\.([^{}\s]*)\s*\}\}/gi;
const LONE_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`, "i");

const quoted = (name: string) => JSON.stringify(name.slice(0, 80));

export const findParameter = (declared: Parameter[], name: string) =>
  declared.find((parameter) => parameter.name.toLowerCase() === name.toLowerCase());

/** The values under their declared names, or an error that names the first at fault. A null is no value. */
export function checkParameters(declared: Parameter[], given: JsonObject): JsonObject {
  const values = new Map<string, Json>();
  for (const [key, value] of Object.entries(given)) {
    const parameter = findParameter(declared, key);
    if (!parameter) {
      const names = declared.map(({ name }) => name).join(", ") || "none";
      throw invalid(`parameters: this task has no parameter ${quoted(key)}. It declares: ${names}.`);
    }
    const { name, kind } = parameter;
    if (values.has(name))
      throw invalid(`parameters.${name}: is given twice, in different case. Send it once.`);
    if (value === null && kind !== "json") continue;
    if (kind !== "json" && typeof value !== kind) throw invalid(`parameters.${name}: must be a ${kind}.`);
    values.set(name, value);
  }
  const missing = declared.find(({ name, required }) => required && !values.has(name));
  if (missing) throw invalid(`parameters.${missing.name}: is required, as a ${missing.kind} value.`);
  return Object.fromEntries(values);
}

/** The names in the placeholders of every string in a value. */
export function placeholdersIn(value: unknown): string[] {
  if (typeof value === "string") return [...value.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(placeholdersIn) : [];
}

/** Replaces placeholders in one pass, so that a value is never itself expanded. */
export class Filler {
  private readonly values: Map<string, { value: Json; text: string }>;
  private room = MAX_REQUEST_BYTES;

  constructor(parameters: JsonObject) {
    this.values = new Map(
      Object.entries(parameters).map(([name, value]) => [
        name.toLowerCase(),
        { value, text: typeof value === "string" ? value : JSON.stringify(value) },
      ]),
    );
  }

  text(template: string): string {
    return template.replace(PLACEHOLDER, (_, name: string) => this.take(name)?.text ?? "");
  }

  /** A string that is one placeholder and nothing else becomes the value itself, of whatever kind. */
  json(template: Json): Json {
    if (Array.isArray(template)) return template.map((item) => this.json(item));
    if (isJsonObject(template)) {
      return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, this.json(item)]));
    }
    if (typeof template !== "string") return template;
    const [, name] = LONE_PLACEHOLDER.exec(template) ?? [];
    return name === undefined ? this.text(template) : (this.take(name)?.value ?? null);
  }

  /** Counts as it goes, since many placeholders for one large value could fill the memory. */
  private take(name: string) {
    const found = this.values.get(name.toLowerCase());
    this.room -= found?.text.length ?? 0;
    if (this.room >= 0) return found;
    const message = `parameters.${name}: filled in, the request is past its limit of ${MAX_REQUEST_BYTES} bytes. Send less.`;
    throw tooLarge(message);
  }
}
