export type Query = Record<string, string | number | boolean | string[] | Date | undefined>;

/** A template tag for routes and paths, which keeps each value within its own segment. */
export const route = (parts: TemplateStringsArray, ...ids: string[]): string =>
  String.raw({ raw: parts }, ...ids.map((id) => encodeURIComponent(String(id).toWellFormed())));

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value = []]) =>
    [value]
      .flat()
      .map((each): [string, string] => [name, each instanceof Date ? String(each.toJSON()) : String(each)]),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}
