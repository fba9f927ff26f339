/** The address after `#`, which holds the page and its filters, so that every view can be linked to. */

import { useEffect, useState } from "preact/hooks";
import { withQuery, type Query } from "./api";

export function usePlace(): { path: string; query: Record<string, string> } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [path, search] = hash.slice(1).split("?");
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

export const linkTo = (path: string, query: Query = {}) => `#${withQuery(path, query)}`;

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Forgehand`;
  }, [title]);
}
