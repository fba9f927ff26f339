/** Numbers, times and names as people read them. */

import type { Run } from "./api";

const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : DOLLARS.format(usd));
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const subjectOf = (run: Run) => (run.number ? `${run.repository}#${run.number}` : run.repository);

export function ago(at: number): string {
  const minutes = Math.floor((Date.now() / 1000 - at) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${Math.floor(minutes / 1440)} days ago`;
}

export function clock(at: number): string {
  const then = new Date(at * 1000);
  const day = then.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return then.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}
