import { expect, onTestFinished, test, vi } from 'vitest';
import { served } from '../support/server.js';

test('a new link and sign-in clear away expired ones, and no others', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { server, api, token } = await served();
  async function signIn(name: string) {
    const code = (await server.signInLink({ name })).split('#sign-in=')[1];
    expect((await api('POST /v1/sign-in', undefined, { code })).status).toBe(200);
  }
  await token('agent', { expires: '1h' });
  for (const name of ['ada', 'grace', 'alan']) {
    await signIn(name);
    vi.setSystemTime(Date.now() + 4 * 24 * 3600_000);
  }
  const kept = (await server.tokens.list()).map(({ kind, name }) => `${kind} ${name}`);
  expect(kept).toEqual(['bearer agent', 'browser grace', 'link alan', 'browser alan']);
});
