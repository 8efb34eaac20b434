import type { Query } from "@runlease/client";
import { route } from "@runlease/client";
import { useEffect, useState } from "preact/hooks";
import { withFilters } from "./api.js";

export const link = (to: string, query: Query = {}) => `#${withFilters(to, query)}`;
export const runLink = (runRef: string, query?: Query) => link(route`/runs/${runRef}`, query);

export function goTo(hash: string) {
  location.hash = hash;
}

function current() {
  const [, where = "", search] = /^#?([^?]*)(.*)$/s.exec(location.hash) ?? [];
  return { where: where || "/", query: new URLSearchParams(search) };
}

export function useLocation() {
  const [place, setPlace] = useState(current);
  useEffect(() => {
    const update = () => setPlace(current());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}
