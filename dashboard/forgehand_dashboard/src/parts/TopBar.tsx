import { useLayoutEffect, useState } from "preact/hooks";
import type { Session } from "../api";
import { way } from "../signIn";

const THEME = "forgehand-theme";

export function TopBar({ path, session }: { path: string; session?: Session }) {
  const spending = path === "/spending";
  return (
    <header class="top">
      <a class="brand" href="#/" aria-label="Forgehand">
        <img src="/icon.svg" alt="" width="26" height="26" />
        <span class="wide">Forgehand</span>
      </a>
      <nav aria-label="Pages">
        <a href="#/" aria-current={spending ? undefined : "page"}>
          Runs
        </a>
        <a href="#/spending" aria-current={spending ? "page" : undefined}>
          Spending
        </a>
      </nav>
      {session && (
        <span class="muted wide">
          {session.user}
          {session.operator || " (viewer)"}
        </span>
      )}
      <ThemeSwitch />
      <button class="quiet" onClick={() => way.signOut()}>
        Sign out
      </button>
    </header>
  );
}

/** The system's theme, or the other one. */
function ThemeSwitch() {
  const [chosen, setChosen] = useState(localStorage.getItem(THEME) ?? "");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
    localStorage.setItem(THEME, chosen);
  }, [chosen]);
  const other = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark");
  return (
    <button class="quiet" aria-label="Switch between light and dark" onClick={() => setChosen(chosen ? "" : other())}>
      <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}
