/** The API, as /api/openapi.json describes it. */

import { accessToken, signedOut } from "./signIn";

export const STATUSES = ["queued", "working", "waiting", "paused", "done", "failed", "cancelled"] as const;
export type Status = (typeof STATUSES)[number];

export interface Run {
  id: string;
  workflow: string;
  actor: string;
  repository: string;
  number: number;
  title: string;
  url: string;
  pull_url: string;
  branch: string | null;
  status: Status;
  step: string;
  stage: string;
  attempt: number;
  started_at: number;
  ended_at: number | null;
  cost_usd: number;
  trail: string[];
  revisions: Record<string, number>;
  gate: { id: string; name: string; shows: string | null; revision: number | null } | null;
  takeover: { holder: string; until: number; seconds: number; may_write: boolean } | null;
}

export interface Entry {
  seq: number;
  at: number;
  attempt: number;
  kind: "event" | "milestone";
  name: string;
  text: string;
  by: string | null;
  note: string | null;
  data: Record<string, unknown>;
}

export interface Session {
  instance: string;
  user: string;
  operator: boolean;
  workflows: string[];
}

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
  ) {
    super(message);
  }
}

export async function call<T>(method: string, path: string, body?: object): Promise<T> {
  let answer: Response;
  try {
    answer = await fetch(`/api${path}`, {
      method,
      headers: { authorization: `Bearer ${await accessToken()}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
  } catch {
    throw new ApiError("The instance does not answer.");
  }
  if (answer.ok) return answer.json();
  if (answer.status === 401) signedOut();
  const refusal = await answer.json().catch(() => ({}));
  throw new ApiError(refusal.message ?? `The instance answered ${answer.status}.`, answer.status);
}

export type Query = Record<string, string | number | null | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${given.map(([name, value]) => `${name}=${encodeURIComponent(value!)}`).join("&")}` : path;
}

export const get = <T>(path: string, query: Query = {}) => call<T>("GET", withQuery(path, query));
