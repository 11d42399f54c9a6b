// oidc-provider on loopback, and a user who signs in and agrees to whatever is asked.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { listen } from "./launch.mjs";

export const CLIENT = {
  client_id: "interop",
  redirect_uris: ["http://127.0.0.1/callback"],
  token_endpoint_auth_method: "none",
};

export async function startIssuer() {
  let provider, answer;
  const server = createServer((request, response) =>
    request.url.startsWith("/interaction/") ? agree(provider, issuer.user, request, response) : answer(request, response),
  );
  const issuer = {
    url: `http://127.0.0.1:${await listen(server)}`,
    user: "ada",
    /** Signs with a new key from now on, and no longer publishes the old one. */
    rotate() {
      provider = new Provider(issuer.url, configuration());
      answer = provider.callback();
    },
  };
  issuer.rotate();
  return issuer;
}

function configuration() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return {
    clients: [CLIENT],
    jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID() }] },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: "notes:read notes:write", accessTokenFormat: "jwt" }),
      },
    },
  };
}

async function agree(provider, accountId, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addResourceScope(params.resource, params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

/** Follows an authorization URL as a browser would, and returns the parameters of the callback. */
export async function browse(url) {
  const cookies = new Map();
  while (!url.href.startsWith(CLIENT.redirect_uris[0])) {
    const response = await fetch(url, { redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") } });
    if (!response.headers.has("location")) throw new Error(await response.text());
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    url = new URL(response.headers.get("location"), url);
  }
  return url.searchParams;
}
