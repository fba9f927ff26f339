/** Where the token comes from: Cognito on AWS, the link that `forgehand up` prints on a laptop. */

import type { Provider } from "./cognito";

export interface Way {
  /** Empty if nobody is signed in. */
  token(): Promise<string>;
  signIn?(): Promise<void>;
  signOut(): Promise<void>;
}

export const SIGNED_OUT = "forgehand-signed-out";
const KEY = "forgehand-token";

export let way: Way = {
  token: async () => localStorage.getItem(KEY) ?? "",
  async signOut() {
    localStorage.removeItem(KEY);
    location.reload();
  },
};

export const accessToken = () => way.token();
export const signedOut = () => dispatchEvent(new Event(SIGNED_OUT));

export async function prepareSignIn(): Promise<void> {
  const config: { sign_in: Provider | null } = await (await fetch("/config.json")).json();
  if (config.sign_in) {
    way = await (await import("./cognito")).cognito(config.sign_in);
  } else {
    takeToken();
    addEventListener("hashchange", () => takeToken() && location.reload());
  }
}

function takeToken(): boolean {
  const token = /^#token=([\w.-]+)$/.exec(location.hash)?.[1];
  if (token) {
    localStorage.setItem(KEY, token);
    history.replaceState(null, "", "#/");
  }
  return Boolean(token);
}
