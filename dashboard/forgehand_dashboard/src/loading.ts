/** Hooks that read the API and keep what they read up to date. */

import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { ApiError, get, type Run } from "./api";

export interface Loaded<T> {
  /** The last good answer, which stays through an error. */
  value?: T;
  error?: ApiError;
  refresh(): void;
}

const HIDDEN_SECONDS = 60;
const RETRY_SECONDS = 5;

/** Loads whenever `key` changes, and again every `seconds`: slowly in a hidden tab, never two at once. */
export function useLoaded<T>(key: string, load: (before?: T) => Promise<T>, seconds = Infinity): Loaded<T> {
  const [state, setState] = useState<{ key: string; value?: T; error?: ApiError }>({ key });
  const latest = useRef({ load, seconds, look: () => {} });
  Object.assign(latest.current, { load, seconds });

  useEffect(() => {
    let value: T | undefined;
    let timer = 0;
    let [busy, again, over] = [false, false, false];

    async function look() {
      again = busy;
      if (busy) return;
      busy = true;
      clearTimeout(timer);
      let error: ApiError | undefined;
      try {
        value = await latest.current.load(value);
      } catch (thrown) {
        error = thrown as ApiError;
      }
      busy = false;
      if (over) return;
      setState({ key, value, error });
      const passing = error && (!error.status || error.status >= 429);
      const wait = passing ? RETRY_SECONDS : error ? Infinity : latest.current.seconds;
      if (again) look();
      else if (wait < Infinity) timer = setTimeout(look, 1000 * (document.hidden ? HIDDEN_SECONDS : wait));
    }

    const onShow = () => document.hidden || latest.current.seconds === Infinity || look();
    document.addEventListener("visibilitychange", onShow);
    latest.current.look = look;
    look();
    return () => {
      over = true;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", onShow);
    };
  }, [key]);

  const refresh = useCallback(() => latest.current.look(), []);
  return { ...(state.key === key && state), refresh };
}

/** A list that only grows, such as the timeline. Each look asks for what came after its last item. */
export function useFeed<T>(path: string, field: string, placeOf: (item: T) => string | number, seconds: number) {
  async function extend(items: T[] = []): Promise<T[]> {
    for (;;) {
      const next = items.length ? placeOf(items.at(-1)!) : null;
      const page = await get<Record<string, T[]>>(path, { next, limit: 1000 });
      if (page[field].length) items = [...items, ...page[field]];
      if (!page.next) return items;
    }
  }
  return useLoaded<T[]>(path, extend, seconds);
}

/** Calls `act` when `news` changes, and not at first. */
export function useOnChange(news: unknown, act: () => void) {
  const before = useRef(news);
  useEffect(() => {
    if (before.current !== news && before.current !== undefined) act();
    before.current = news;
  }, [news]);
}

/** A document of the run's attempt, by default its latest revision. Null if there is none. */
export function useDocument<T>(run: Run, name: string, revision: number | undefined = run.revisions[name]) {
  return useLoaded<T | null>(`${run.id}/${run.attempt}/${name}/${revision}`, async () => {
    if (revision === undefined) return null;
    return (await get<{ document: T }>(`/runs/${run.id}/documents/${name}`, { revision })).document;
  });
}

/** Runs one request at a time for a button, and keeps the refusal to show. */
export function useAction(after: () => void) {
  const [state, setState] = useState<{ busy?: boolean; error?: ApiError }>({});
  async function act(request: () => Promise<unknown>) {
    if (state.busy) return;
    setState({ busy: true });
    await request().then(
      () => setState({}),
      (error) => setState({ error }),
    );
    after();
  }
  return { ...state, act };
}
