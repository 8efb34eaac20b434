const MAX_CAUSES = 5;

/** A thrown value in words: its message and those of its causes, never a stack. Empty if it says nothing. */
export function describeError(error: unknown, depth = 0): string {
  try {
    if (typeof error === "string") return error;
    const { message, cause, errors, code } = (error ?? {}) as Partial<AggregateError> & { code?: unknown };
    if (typeof message !== "string") return error === undefined || error === null ? "" : toJson(error);
    const inner =
      depth < MAX_CAUSES ? [...(Array.isArray(errors) ? errors.slice(0, MAX_CAUSES) : []), cause] : [];
    const own = message || (typeof code === "string" ? code : "");
    // Many wrappers repeat their cause's message in their own.
    const causes = inner.map((each) => describeError(each, depth + 1)).filter((text) => !own.includes(text));
    return [own, causes.join("; ")].filter(Boolean).join("\nCaused by: ");
  } catch {
    return "";
  }
}

const isPlain = (value: object) => !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype);

/** JSON has no form for these, and would throw, or write `null` or `{}`. */
function toJsonValue(key: string, value: unknown) {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)))
    return String(value);
  if (typeof value !== "object" || value === null || Array.isArray(value) || isPlain(value)) return value;
  if (value instanceof Error) return { name: value.name, message: describeError(value) };
  if (value instanceof Map && [...value.keys()].every((each) => typeof each !== "object"))
    return Object.fromEntries(value);
  const isPending = ["then", "next", Symbol.asyncIterator].some(
    (name) => typeof Reflect.get(value, name) === "function",
  );
  if (!isPending && !ArrayBuffer.isView(value) && Object.keys(value).length > 0) return value;
  if (!isPending && Symbol.iterator in value) return [...(value as Iterable<unknown>)];
  if (!isPending && value.toString !== Object.prototype.toString) return String(value);
  const kind = value.constructor?.name || Object.prototype.toString.call(value).slice(8, -1);
  const note = `a ${kind}, which has no fields to show`;
  if (key === "") throw new TypeError(`it is ${note}`);
  return `[${note}]`;
}

/** Throws for what has no faithful form in JSON. */
export function toJson(value: unknown): string {
  const text: string | undefined = JSON.stringify(value, toJsonValue);
  if (text === undefined) throw new TypeError(`it is a ${typeof value}`);
  return text;
}
