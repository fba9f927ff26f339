/** Cognito's hosted sign-in: the code flow with PKCE. Loaded only on AWS. */

import { ErrorResponse, UserManager, WebStorageStateStore } from "oidc-client-ts";
import type { Way } from "./signIn";

export interface Provider {
  issuer: string;
  client: string;
  hosted: string;
}

export async function cognito({ issuer, client, hosted }: Provider): Promise<Way> {
  const home = `${location.origin}/`;
  const users = new UserManager({
    authority: issuer,
    client_id: client,
    redirect_uri: home,
    metadata: {
      issuer,
      authorization_endpoint: `${hosted}/oauth2/authorize`,
      token_endpoint: `${hosted}/oauth2/token`,
      revocation_endpoint: `${hosted}/oauth2/revoke`,
    },
    // Shared between tabs, since every link from the forge opens a new one.
    userStore: new WebStorageStateStore({ store: localStorage }),
    automaticSilentRenew: false,
  });

  if (new URLSearchParams(location.search).has("state")) {
    const answer = location.href;
    history.replaceState(null, "", home);
    const user = await users.signinRedirectCallback(answer);
    history.replaceState(null, "", home + user.state);
  }

  async function token(): Promise<string> {
    const user = await users.getUser();
    if (!user || (user.expires_in ?? 0) > 60) return user?.access_token ?? "";
    try {
      return (await users.signinSilent())?.access_token ?? "";
    } catch (error) {
      if (error instanceof ErrorResponse) return "";
      throw error;
    }
  }

  return {
    token: () => navigator.locks.request("forgehand-token", token),
    signIn: () => users.signinRedirect({ state: location.hash }),
    async signOut() {
      // This browser forgets the session even if Cognito cannot be told.
      await users.revokeTokens(["refresh_token"]).catch(console.warn);
      await users.removeUser();
      location.assign(`${hosted}/logout?${new URLSearchParams({ client_id: client, logout_uri: home })}`);
    },
  };
}
