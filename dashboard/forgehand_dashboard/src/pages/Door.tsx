import { useTitle } from "../place";
import { way } from "../signIn";

/** What someone sees who is not signed in. */
export function Door({ error }: { error?: Error }) {
  useTitle("Sign in");
  return (
    <main class="door">
      <img src="/icon.svg" alt="" width="56" height="56" />
      <h1>Sign in to Forgehand</h1>
      {error ? (
        <>
          <p role="alert">Signing in did not work: {error.message}</p>
          <button onClick={() => location.reload()}>Try again</button>
        </>
      ) : way.signIn ? (
        <button class="primary" onClick={way.signIn} autofocus>
          Sign in
        </button>
      ) : (
        <p class="muted">
          Open the dashboard link that <code>forgehand up</code> printed. It carries your token.
        </p>
      )}
    </main>
  );
}
