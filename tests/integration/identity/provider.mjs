// A real OpenID Connect provider. Its own development pages sign in anyone who types a name.

import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, callback, secret] = process.argv.slice(2);

// Read each time, so that a test can move someone between groups.
const claimsOf = (sub) => ({ sub, ...JSON.parse(readFileSync(`${sub}.json`, "utf8")) });

new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "vigie", client_secret: secret, redirect_uris: [callback] }],
  claims: { profile: ["preferred_username"], email: ["email"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, accountId) => ({ accountId, claims: () => claimsOf(accountId) }),
}).listen(Number(port), "127.0.0.1");
