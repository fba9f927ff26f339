/** Loading, empty and failed, the same everywhere. */

import type { ComponentChildren } from "preact";
import type { Loaded } from "../loading";

export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (value: T) => ComponentChildren }) {
  const { value, error } = loaded;
  return (
    <>
      {error && (
        <p class="notice bad" role="alert">
          <span>
            {error.message} {value !== undefined && "What you see may be out of date."}
          </span>
          <button onClick={loaded.refresh}>Try again</button>
        </p>
      )}
      {value !== undefined ? children(value) : error ? null : <div class="loading" role="status" aria-label="Loading" />}
    </>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Refusal({ error }: { error?: Error }) {
  return error ? (
    <p class="notice bad" role="alert">
      {error.message}
    </p>
  ) : null;
}
