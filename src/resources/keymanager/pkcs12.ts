// A PKCS #12 bundle (RFC 7292) with no password, which is the form in which Octavia takes a certificate.
// Node reads such bundles, and cannot write them.
import { createHash, createHmac, randomBytes, type KeyObject, type X509Certificate } from 'node:crypto';

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const digits = [];
  for (let rest = content.length; rest > 0; rest >>= 8) digits.unshift(rest & 0xff);
  const length = content.length < 0x80 ? [content.length] : [0x80 | digits.length, ...digits];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

const sequence = (...items: Buffer[]) => der(0x30, ...items);
const octets = (bytes: Buffer) => der(0x04, bytes);
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
/** A value, after the identifier that says what it is. */
const typed = (type: Buffer, value: Buffer) => sequence(type, der(0xa0, value));

const DATA = oid('2a864886f70d010701');
const KEY_BAG = oid('2a864886f70d010c0a0101');
const CERTIFICATE_BAG = oid('2a864886f70d010c0a0103');
const X509 = oid('2a864886f70d01091601');
const SHA256 = sequence(oid('608648016503040201'), der(0x05));
const VERSION = der(0x02, Buffer.from([3]));

/** OpenSSL 1.1 reads no bundle without one. The key is derived as in appendix B, in one round from an empty password. */
function macOf(content: Buffer): Buffer {
  const salt = randomBytes(8);
  const [purpose, password] = [Buffer.alloc(64, 3), Buffer.alloc(64)];
  const key = createHash('sha256').update(purpose).update(Buffer.alloc(64, salt)).update(password).digest();
  return sequence(sequence(SHA256, octets(createHmac('sha256', key).update(content).digest())), octets(salt));
}

export function pkcs12(chain: readonly X509Certificate[], key: KeyObject): Buffer {
  const bags = [
    ...chain.map(({ raw }) => typed(CERTIFICATE_BAG, typed(X509, octets(raw)))),
    typed(KEY_BAG, key.export({ type: 'pkcs8', format: 'der' })),
  ];
  const content = sequence(typed(DATA, octets(sequence(...bags))));
  return sequence(VERSION, typed(DATA, octets(content)), macOf(content));
}
