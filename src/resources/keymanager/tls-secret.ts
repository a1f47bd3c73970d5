// Reading a `kubernetes.io/tls` Secret. What is wrong with one is said in our own words, which quote none of it.
import { createHash, createPrivateKey, X509Certificate } from 'node:crypto';
import { invalidSpec } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Ref } from '../refs.ts';
import { pkcs12 } from './pkcs12.ts';

export const CHAIN = 'tls.crt';
const KEY = 'tls.key';
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

function unusable({ name }: Ref, key: string, problem: string): never {
  return refuse(invalidSpec(`${key} of Secret/${name} ${problem}`, 'spec.resource.secretRef'));
}

function parsed<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

function chainIn(secret: Ref): X509Certificate[] {
  const blocks = secret.value.toString().match(PEM);
  const chain = parsed(() => blocks?.map((pem) => new X509Certificate(pem)));
  return chain ?? unusable(secret, CHAIN, 'is not a certificate, or a chain of them, in PEM');
}

/** Of the whole chain, which is public. A key belongs to its certificate, so it cannot change alone. */
export function fingerprintOf(secret: Ref): string {
  const chain = Buffer.concat(chainIn(secret).map(({ raw }) => raw));
  return createHash('sha256').update(chain).digest('hex').slice(0, 16);
}

export function bundleOf(secret: Ref): Buffer {
  const chain = chainIn(secret);
  const pem = secret.beside?.(KEY) ?? waitFor({ code: 'SecretLacksKey', secretName: secret.name, key: KEY });
  const key =
    parsed(() => createPrivateKey({ key: pem, passphrase: '' })) ??
    unusable(secret, KEY, 'is not a private key in PEM, or needs a passphrase');
  if (!chain[0]?.checkPrivateKey(key))
    unusable(secret, KEY, `is not the key of the first certificate in ${CHAIN}`);
  return pkcs12(chain, key);
}
