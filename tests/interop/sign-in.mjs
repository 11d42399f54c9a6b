// Connects an official client that is given nothing but a server's URL, and signs in when told to.

import { connect } from "./connect.mjs";

/** `browse` takes the user from an authorization URL to the parameters of the callback. */
export async function signIn(major, revision, url, { client: registered, browse }) {
  const kept = { client: registered };
  const user = { asked: [], token: () => kept.tokens.access_token };
  const redirectUrl = "http://127.0.0.1/callback";
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    state: () => "a b&c",
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.pending = url),
  };

  // A client ends a request when the user must act, and its caller then repeats the request.
  async function authorized(request) {
    try {
      return await request();
    } catch (error) {
      if (!kept.pending) throw error;
      user.asked.push(kept.pending.searchParams.get("scope"));
      const callback = await browse(kept.pending);
      kept.pending = undefined;
      await kept.transport.finishAuth(major === "1" ? callback.get("code") : callback);
      return request();
    }
  }

  const options = { authProvider, onTransport: (transport) => (kept.transport = transport) };
  user.client = await authorized(() => connect(major, revision, url, options));
  user.call = async (name, args = {}) =>
    (await authorized(() => user.client.callTool({ name, arguments: args }))).content[0].text;
  return user;
}
