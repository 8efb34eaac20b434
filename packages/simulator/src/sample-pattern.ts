const ALPHABET = [
  ..."abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ_-. !\"#$%&'()*+,/:;<=>?@[\\]^`{|}~\t\né中😀",
];
const MAX_LENGTH = 100_000;

// A group's opening, a class, an escape, a counted quantifier, or any one character.
const TOKEN =
  /\((?:\?(?:[:=!]|<[=!]|<\w+>))?|\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)|\{\d+(?:,\d*)?\}|./gsu;
const SHORT_QUANTIFIERS: Record<string, [number, number]> = {
  "*": [0, Infinity],
  "+": [1, Infinity],
  "?": [0, 1],
};

function repeatsOf(token = ""): [min: number, max: number] | undefined {
  const counted = /^\{(\d+)(,?)(\d*)\}$/.exec(token);
  if (!counted) return SHORT_QUANTIFIERS[token];
  const [, min, comma, max] = counted;
  return [Number(min), comma ? Number(max || Infinity) : Number(min)];
}

function characterFor(token: string, variant: number): string {
  if (["^", "$", "\\b", "\\B"].includes(token)) return "";
  if (!/^[[\\.]/.test(token)) return token;
  const matcher = new RegExp(token, /\\[pPu]\{/.test(token) ? "u" : "");
  const matches = [...ALPHABET, ...token].filter((character) => matcher.test(character));
  return matches[variant % matches.length] ?? "";
}

/**
 * A string that follows the pattern's first alternatives, with up to `extraLength` characters beyond the
 * fewest. Lookaround and backreferences are not honoured, so the caller checks the result.
 */
export function patternSample(pattern: string, variant: number, extraLength: number): string {
  const tokens = pattern.match(TOKEN) ?? [];
  let position = 0;
  let spare = extraLength;

  function repeated(atom: string): string {
    const repeats = repeatsOf(tokens[position]);
    if (!repeats) return atom;
    position += tokens[position + 1] === "?" ? 2 : 1;
    if (atom === "") return "";
    const [min, max] = repeats;
    const extra = Math.max(0, Math.min(max - min, Math.ceil(spare / atom.length)));
    spare -= extra * atom.length;
    return atom.repeat(Math.min(min + extra, MAX_LENGTH / atom.length));
  }

  function group(): string {
    let text = "";
    let first: string | undefined;
    for (let token = tokens[position++]; token !== undefined && token !== ")"; token = tokens[position++]) {
      if (token === "|") first ??= text;
      else if (!token.startsWith("(")) text += repeated(characterFor(token, variant));
      else if (/[=!]$/.test(token)) group();
      else text += repeated(group());
    }
    return first ?? text;
  }

  return group();
}
