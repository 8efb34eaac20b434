import { useEffect, useState } from "preact/hooks";
import { json } from "./api.js";

export const POLL_MS = 3000;

/** A hidden tab asks for nothing, and frees its stream: a browser has only six connections to a host. */
export function useIsVisible() {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return isVisible;
}

export interface Resource<Data> {
  /** The last good answer, which stays while there is an error. */
  data?: Data;
  error?: Error;
  reload(): void;
}

/** Reads a URL, and again after each answer while `isLive`. With `false` for a URL it reads nothing. */
export function useResource<Data>(url: string | false, isLive = true): Resource<Data> {
  const [state, setState] = useState<{ url?: string; data?: Data; error?: Error }>({});
  const [round, setRound] = useState(0);
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!url || !isVisible) return;
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    const read = async () => {
      const outcome = await json<Data>(url, { signal }).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error }),
      );
      if (signal.aborted) return;
      setState((before) => ({ ...(before.url === url && before), url, ...outcome }));
      if (isLive || outcome.error) timer = window.setTimeout(read, POLL_MS);
    };
    read();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [url, isLive, isVisible, round]);

  return { ...(state.url === url && state), reload: () => setRound((count) => count + 1) };
}

/** The time, renewed often enough for ages and countdowns. */
export function useNow(everyMs = 10_000) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((count) => count + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
