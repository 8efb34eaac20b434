// An escape, a repetition count, the start of a Python named group, or any one character.
const TOKEN =
  /\\(?:[pP]\{[\w=]+\}|u\{[\da-fA-F]+\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|k<\w+>|.)|\{\d+(?:,\d*)?\}|\(\?P(?=<)|./gsu;
const CLASS_ESCAPE = /^\\[dDsSwWpP]/;
const NEEDLESS_ESCAPE = /^\\[^a-zA-Z\d^$\\.*+?()[\]{}|/]$/u;
const OUTSIDE_CLASS = new Map([
  ["{", "\\{"],
  ["}", "\\}"],
  ["]", "\\]"],
  ["(?P", "(?"],
  ["\\A", "^"],
  ["\\Z", "$"],
  ["\\z", "$"],
]);

/**
 * The validator compiles patterns with the `u` flag, which refuses spellings that are common elsewhere:
 * `\-`, `\_`, a bare `{`, `[\w-.]`. This respells them, and leaves a pattern that `u` accepts unchanged in meaning.
 * Throws a SyntaxError for what is no regular expression.
 */
export function toUnicodePattern(pattern: string): string {
  const tokens = pattern.match(TOKEN) ?? [];
  let inClass = false;
  const respelled = tokens.map((token, at) => {
    if (NEEDLESS_ESCAPE.test(token)) return token === "\\-" && inClass ? token : token.slice(1);
    if (!inClass) {
      inClass = token === "[";
      return OUTSIDE_CLASS.get(token) ?? token;
    }
    inClass = token !== "]";
    const bordersClass = CLASS_ESCAPE.test(tokens[at - 1] ?? "") || CLASS_ESCAPE.test(tokens[at + 1] ?? "");
    return token === "-" && bordersClass ? "\\-" : token;
  });
  const source = respelled.join("");
  new RegExp(source, "u");
  return source;
}
