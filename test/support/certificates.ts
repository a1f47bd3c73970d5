import { selfSignedCertificate } from '../../src/common/certificates.ts';

async function tlsSecret(name) {
  const { cert, key } = await selfSignedCertificate({ names: [`${name}.example.org`], days: 1 });
  // PEM may follow other text, and the rig looks for this in all that the operator says.
  return { 'tls.crt': cert, 'tls.key': `hush!!\n${key}` };
}

/** What three Secrets of the type kubernetes.io/tls hold. */
export const TLS = { a: await tlsSecret('a'), b: await tlsSecret('b'), c: await tlsSecret('c') };
