import { useEffect, useRef, useState } from "preact/hooks";
import { get, type Session } from "./api";
import { useLoaded, useOnChange } from "./loading";
import { Door } from "./pages/Door";
import { RunPage } from "./pages/RunPage";
import { RunsPage } from "./pages/RunsPage";
import { SpendingPage } from "./pages/SpendingPage";
import { Await, Empty } from "./parts/states";
import { TopBar } from "./parts/TopBar";
import { usePlace } from "./place";
import { SIGNED_OUT } from "./signIn";

export function App() {
  const { path, query } = usePlace();
  const session = useLoaded("session", () => get<Session>("/session"));
  const [signedOut, setSignedOut] = useState(false);
  const main = useRef<HTMLElement>(null);
  useEffect(() => addEventListener(SIGNED_OUT, () => setSignedOut(true)), []);
  useOnChange(path, () => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  });

  function page(session: Session) {
    const run = /^\/runs\/(\w+)$/.exec(path)?.[1];
    if (run) return <RunPage key={run} id={run} session={session} />;
    if (path === "/spending") return <SpendingPage month={query.month} />;
    if (path === "/") return <RunsPage query={query} session={session} />;
    return (
      <Empty title="There is no such page">
        <a href="#/">See all runs</a>
      </Empty>
    );
  }

  if (signedOut) return <Door />;
  return (
    <>
      <TopBar path={path} session={session.value} />
      <main ref={main} tabIndex={-1}>
        <Await loaded={session}>{page}</Await>
      </main>
    </>
  );
}
