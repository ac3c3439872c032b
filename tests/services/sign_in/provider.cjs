// An OpenID provider at which any address can sign in: provider.cjs PORT CALLBACK
// Each start makes a new signing key. An address that starts with "unverified" is called so.

const { generateKeyPairSync, randomUUID } = require("node:crypto");
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");
const { default: Provider } = require("oidc-provider");

const LOGIN_FORM = `<!doctype html><html lang="en"><title>Test provider</title>
<form method="post"><label>Address <input name="address"></label><button>Sign in</button></form>`;
const LIFETIMES = ["AccessToken", "Grant", "IdToken", "Interaction", "Session"];

/** @type {(port: string, callback: string) => void} */
function serve(port, callback) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const issuer = `http://127.0.0.1:${port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "weekwise", client_secret: "a secret+/=", redirect_uris: [callback] }],
    jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID() }] },
    cookies: { keys: [randomUUID()] },
    ttl: Object.fromEntries(LIFETIMES.map((name) => [name, 600])),
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    // The ID token holds the first of these, and only userinfo the others.
    claims: { openid: ["sub", "upn"], email: ["email", "email_verified"], profile: ["name"] },
    findAccount: (_, address) => ({
      accountId: address,
      claims: () => ({
        sub: address,
        upn: `upn.${address}`,
        email: address,
        email_verified: !address.startsWith("unverified"),
      }),
    }),
  });

  const answer = provider.callback();
  const server = createServer(async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return answer(request, response);
    if (request.method !== "POST") {
      return void response.setHeader("Content-Type", "text/html").end(LOGIN_FORM);
    }
    const accountId = new URLSearchParams(await text(request)).get("address") ?? "";
    const grant = new provider.Grant({ accountId, clientId: "weekwise" });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  server.listen(Number(port), "127.0.0.1", () => console.error(`listening on ${issuer}`));
}

serve(process.argv[2], process.argv[3]);
