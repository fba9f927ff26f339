import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Status } from "../api";
import { capital } from "../words";

export function Card(props: { title: string; tools?: ComponentChildren; children: ComponentChildren }) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{props.title}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

export const Badge = ({ status }: { status: Status }) => <span class={`badge ${status}`}>{capital(status)}</span>;

/** Every address that comes from outside goes through here: only a web address becomes a link. */
export function Link({ to, children }: { to: unknown; children: ComponentChildren }) {
  if (typeof to !== "string" || !/^https?:\/\//i.test(to)) return <>{children}</>;
  return (
    <a href={to} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

export function When({ at, as }: { at: number; as: (at: number) => string }) {
  const date = new Date(at * 1000);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {as(at)}
    </time>
  );
}

/** Scrolls along with what is added, unless the reader has scrolled up. */
export function Following({ label, children }: { label: string; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const height = useRef(0);
  useLayoutEffect(() => {
    const shown = box.current!;
    if (shown.scrollTop + shown.clientHeight >= height.current - 40) shown.scrollTop = shown.scrollHeight;
    height.current = shown.scrollHeight;
  });
  return (
    <div class="following" ref={box} role="log" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}
