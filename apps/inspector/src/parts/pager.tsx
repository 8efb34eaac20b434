import { link } from "../data/location.js";

/** The cursor is in the URL, so the browser's Back goes to the page before. */
export function Pager({ to, query, next }: { to: string; query: URLSearchParams; next?: string }) {
  const { cursor, ...filters } = Object.fromEntries(query);
  if (!cursor && !next) return null;
  return (
    <nav class="row end" aria-label="Pages">
      {cursor && (
        <a class="button" href={link(to, filters)}>
          Newest
        </a>
      )}
      {next && (
        <a class="button" href={link(to, { ...filters, cursor: next })}>
          Older
        </a>
      )}
    </nav>
  );
}
