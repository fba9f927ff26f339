/** Renews this tab's takeovers for as long as it is open, on whichever page and across a reload. */

import { call, type ApiError, type Run } from "./api";

const KEY = "forgehand-held";
const held = new Set<string>();

export async function takeOver(id: string): Promise<void> {
  await call("POST", `/runs/${id}/takeover`);
  keepHolding(id);
}

export const handBack = (id: string) => call("DELETE", `/runs/${id}/takeover`);

export function resumeHolding(): void {
  JSON.parse(sessionStorage.getItem(KEY) ?? "[]").forEach(keepHolding);
}

export function keepHolding(id: string): void {
  if (held.has(id)) return;
  held.add(id);
  save();
  // Browsers do not freeze a background tab that holds a lock. Its timers still slow down to one a minute.
  navigator.locks.request(`forgehand-held-${id}`, { mode: "shared" }, async () => {
    for (let seconds; (seconds = await renew(id)); ) await new Promise((go) => setTimeout(go, 1000 * seconds!));
    held.delete(id);
    save();
  });
}

/** The seconds until the next renewal, or none once control is gone. */
async function renew(id: string): Promise<number | null> {
  try {
    return (await call<Run>("POST", `/runs/${id}/takeover`, { renew_only: true })).takeover!.seconds / 6;
  } catch (error) {
    return [401, 403, 404, 409].includes((error as ApiError).status) ? null : 5;
  }
}

function save(): void {
  sessionStorage.setItem(KEY, JSON.stringify([...held]));
}
