// An OpenID provider on loopback, with one client and one user. Its access tokens are JWTs under a shared key.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const SIGNING_KEY = 'a key that is long enough for HS256';
export const CLIENT = { client_id: 'moorage', client_secret: 'hush!! a&b=c' };
export const USER = { username: 'Zoë', password: 'hush!! +&=%' };

export function accessTokenFor(iss, sub, key = SIGNING_KEY) {
  const encoded = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const iat = Math.floor(Date.now() / 1000);
  const signed = `${encoded({ alg: 'HS256', typ: 'JWT' })}.${encoded({ iss, sub, iat, exp: iat + 3600 })}`;
  return `${signed}.${createHmac('sha256', key).update(signed).digest('base64url')}`;
}

/** `forms` has what each request for a token said. */
export async function identityProvider() {
  const forms = [];
  const server = createServer((request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.method === 'GET')
      return reply(200, request.url.endsWith('-configuration') ? { token_endpoint: `${url}/token` } : {});
    void text(request).then((body) => {
      const form = Object.fromEntries(new URLSearchParams(body));
      forms.push(form);
      if (request.headers.authorization !== `Basic ${btoa(`${CLIENT.client_id}:${CLIENT.client_secret}`)}`)
        return reply(401, {
          error: 'invalid_client',
          error_description: `not ${request.headers.authorization}`,
        });
      const isUser = form.grant_type === 'password';
      if (isUser && (form.username !== USER.username || form.password !== USER.password))
        return reply(400, { error: 'invalid_grant' });
      return reply(200, { access_token: accessTokenFor(url, isUser ? 'zoe' : CLIENT.client_id) });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, forms, discovery_endpoint: `${url}/.well-known/openid-configuration` };
}
