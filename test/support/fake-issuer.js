// OpenAI's device-code sign-in on loopback. It is also Codex's proxy, and refuses to reach anywhere else.
import { once } from 'node:events';
import http from 'node:http';
import { stringify } from 'smol-toml';
import { tempFolder } from './folders.js';

const token = (claims) =>
  ['{"alg":"none"}', JSON.stringify(claims), 'made-up']
    .map((part) => Buffer.from(part).toString('base64url'))
    .join('.');

/** `env` goes in Codex's profile. Nobody is signed in until `approve` is called. */
export async function fakeIssuer() {
  const { promise: approved, resolve: approve } = Promise.withResolvers();
  const account = { chatgpt_account_id: 'made-up-account', chatgpt_plan_type: 'plus' };
  const jwt = token({ email: 'user@example.invalid', exp: 4e9, 'https://api.openai.com/auth': account });
  const answers = {
    '/api/accounts/deviceauth/usercode': () => ({ device_auth_id: 'device', user_code: 'ABCD-1234', interval: '0' }),
    '/api/accounts/deviceauth/token': () =>
      approved.then(() => ({ authorization_code: 'code', code_challenge: 'challenge', code_verifier: 'verifier' })),
    '/oauth/token': () => ({ id_token: jwt, access_token: jwt, refresh_token: 'made-up-refresh' }),
    '/backend-api/wham/accounts/check': () => ({
      accounts: [
        {
          id: account.chatgpt_account_id,
          workspace_backend_origin: url.replace('http', 'https'),
          account_routing_override: 'NO_CONSTRAINT',
        },
      ],
    }),
    '/oauth/revoke': () => ({}),
  };
  const server = http.createServer(async (request, response) => {
    const answer = await answers[request.url]?.();
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  server.on('connect', (_, socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const config = {
    chatgpt_base_url: `${url}/backend-api/`,
    cli_auth_credentials_store: 'file',
    features: { apps: false, plugins: false },
    analytics: { enabled: false },
    otel: { metrics_exporter: 'none' },
  };
  return {
    approve,
    env: {
      CODEX_HOME: tempFolder({ 'config.toml': stringify(config) }),
      CODEX_APP_SERVER_LOGIN_ISSUER: url,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
      CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${url}/oauth/revoke`,
      HTTP_PROXY: url,
      HTTPS_PROXY: url,
      NO_PROXY: '127.0.0.1',
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
