import type { ServerResponse } from 'node:http';
import { PassThrough, Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { CloudError } from '../../../../src/openstack/errors.ts';
import { connected, failureOf, json, serve, until, type Handler } from './harness.ts';

describe('upload', () => {
  const FILE = { service: 'image', method: 'PUT', path: ['images', 'i', 'file'] } as const;

  async function uploading() {
    const received = { text: '' };
    const setup = await connected((request, response) =>
      request.on('data', (chunk) => (received.text += chunk)).on('end', () => response.writeHead(204).end()),
    );
    const upload = new PassThrough();
    const done = setup.api.request({ ...FILE, upload });
    const send = (chunk: string) => {
      upload.write(chunk);
      return until(() => received.text.endsWith(chunk));
    };
    await send('a');
    return { ...setup, upload, done, send, received };
  }

  test('may take any time while it moves', async () => {
    const { cloud, clock, upload, done, send, received } = await uploading();
    for (const chunk of 'bcd') {
      clock.advance(100_000);
      await send(chunk);
    }
    upload.end();
    await done;
    expect(received.text).toBe('abcd');
    expect(cloud.calls[0]?.headers['content-type']).toBe('application/octet-stream');
    expect(clock.pending()).toEqual([]);
  });

  test('ends when it stalls, and releases its source', async () => {
    const { clock, upload, done } = await uploading();
    clock.advance(120_000);
    expect((await failureOf(done)).message).toContain('no progress in 120 s');
    expect(upload.destroyed).toBe(true);
  });

  test("fails with its source's error, and never looks complete to the service", async () => {
    const { cloud, upload, done } = await uploading();
    const mismatch = new CloudError('invalid', 'the hash differs');
    upload.destroy(mismatch);
    expect(await failureOf(done)).toBe(mismatch);
    await until(() => cloud.calls[0]?.destroyed);
    expect(cloud.calls[0]?.complete).toBe(false);
  });

  test('is not repeated after a 401, but the next has a new token', async () => {
    const { api, cloud } = await connected((_, response) => json(response, 401, {}));
    const attempt = () => failureOf(api.request({ ...FILE, upload: Readable.from(['disk']) }));
    expect((await attempt()).fault).toBe('unauthorized');
    await attempt();
    expect(cloud.calls.map(({ headers }) => headers['x-auth-token'])).toEqual(['token-1', 'token-2']);
  });
});

describe('download', () => {
  const redirect =
    (location: string): Handler =>
    (_, response) =>
      response.writeHead(302, { location }).end();
  const withSecrets = (origin: string) => `${origin.replace('//', '//me:hunter2@')}/disk.img?sig=hunter2`;

  test("follows redirects with no token, and keeps the URL's password for its own origin", async () => {
    const disk = Buffer.alloc(1_000_000, 'disk');
    const mirror = await serve((_, response) => response.end(disk));
    const { api, cloud } = await connected((request, response) =>
      redirect(request.url === '/moved' ? mirror.url : '/moved')(request, response),
    );
    expect(disk.equals(await buffer(await api.download(withSecrets(cloud.url))))).toBe(true);
    const basic = `Basic ${btoa('me:hunter2')}`;
    expect([...cloud.seen, ...mirror.seen].map(({ headers }) => headers.authorization)).toEqual([
      basic,
      basic,
      undefined,
    ]);
    expect(cloud.keystone.signIns).toBe(0);
  });

  test.each<[string, Handler]>([
    ['answered 404 Not Found', (_, response) => response.writeHead(404).end('hunter2')],
    ['more than 10 redirects', redirect('/again?sig=hunter2')],
    ['something other than http', redirect('ftp://127.0.0.1/hunter2')],
    [
      'the connection broke',
      (_, response) =>
        response.writeHead(200, { 'content-length': 9 }).write('part', () => response.destroy()),
    ],
  ])('says "%s" and no secret', async (cause, handle) => {
    const { api, cloud } = await connected(handle);
    const { fault, message } = await failureOf(api.download(withSecrets(cloud.url)).then(text));
    expect([fault, message]).toEqual(['unreachable', expect.stringContaining(cause)]);
    expect(message).toContain(`${cloud.url}/disk.img`);
    expect(message).not.toContain('hunter2');
  });

  test('takes only http and https', async () => {
    const { api } = await connected();
    expect((await failureOf(api.download('data:,disk'))).fault).toBe('invalid');
  });

  async function downloading() {
    const responses: ServerResponse[] = [];
    const setup = await connected((_, response) => {
      responses.push(response);
      response.write('a');
    });
    return { ...setup, responses, stream: await setup.api.download(setup.cloud.url) };
  }

  test('waits for a slow reader, but not for a silent server', async () => {
    const { clock, stream } = await downloading();
    clock.advance(3_600_000);
    let received = '';
    stream.on('data', (chunk) => (received += chunk));
    const failure = failureOf(text(stream));
    await until(() => received === 'a');
    clock.advance(120_000);
    expect((await failure).message).toContain('no progress in 120 s');
  });

  test('lets go of the server when the reader does', async () => {
    const { clock, stream, responses } = await downloading();
    stream.resume();
    await until(() => clock.pending().length > 0);
    stream.destroy();
    await until(() => responses[0]?.destroyed);
    expect(clock.pending()).toEqual([]);
  });

  test('keeps an early error for its reader', async () => {
    const { api, stream } = await downloading();
    api.close();
    await until(() => stream.destroyed);
    expect((await failureOf(text(stream))).message).toContain('was closed');
  });
});
