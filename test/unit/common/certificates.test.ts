import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { selfSignedCertificate } from '../../../src/common/certificates.ts';

const DAY = 86_400_000;

async function handshake(served, ca, servername?) {
  const server = createServer(served, (socket) => socket.end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const socket = connect({ host: '127.0.0.1', port: server.address().port, ca, servername });
  await once(socket, 'secureConnect');
  socket.destroy();
  return socket.authorized;
}

test('is its own CA bundle, for the names given and no others', async () => {
  const served = await selfSignedCertificate({ names: ['webhook.moorage.svc', '127.0.0.1'], days: 1 });
  expect(await handshake(served, served.cert)).toBe(true);
  expect(await handshake(served, served.cert, 'webhook.moorage.svc')).toBe(true);
  await expect(handshake(served, served.cert, 'other.moorage.svc')).rejects.toThrow(/altnames/);
});

test('an old and a new certificate can share a bundle, and neither vouches for the other', async () => {
  const old = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  const fresh = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  expect(await handshake(old, old.cert + fresh.cert)).toBe(true);
  expect(await handshake(fresh, old.cert + fresh.cert)).toBe(true);
  await expect(handshake(fresh, old.cert)).rejects.toThrow(/self.signed/);
});

test('takes IPv6 addresses and long names, and lasts the days asked for', async () => {
  const long = `${'a'.repeat(63)}.${'b'.repeat(63)}.svc`;
  const { cert } = await selfSignedCertificate({ names: [long, '::1', 'fd00::10:1'], days: 30 });
  const parsed = new X509Certificate(cert);
  expect(parsed.checkHost(long)).toBe(long);
  expect(parsed.checkIP('::1')).toBe('::1');
  expect(parsed.checkIP('fd00::10:1')).toBe('fd00::10:1');
  expect(Date.parse(parsed.validFrom)).toBeLessThan(Date.now() - 60_000);
  expect((Date.parse(parsed.validTo) - Date.now()) / DAY).toBeCloseTo(30, 2);
});
