import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';

/** A certificate and its private key, in PEM. */
export interface Certificate {
  cert: string;
  key: string;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const HOUR = 3_600_000;

/** A serving certificate for these DNS names and IP addresses. Clients trust it by taking it as their CA bundle. */
export async function selfSignedCertificate(options: {
  names: readonly string[];
  days: number;
  from?: number;
}): Promise<Certificate> {
  // Slow to load and seldom needed. The order matters: x509 uses the Reflect API as it loads.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');

  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const now = options.from ?? Date.now();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // OpenSSL finds an issuer by its name, so two certificates in one bundle must not share one.
    name: `CN=moorage-${webcrypto.randomUUID()}`,
    notBefore: new Date(now - HOUR), // The client's clock may be behind ours.
    notAfter: new Date(now + options.days * 24 * HOUR),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyCertSign, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        options.names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
    ],
  });
  return {
    cert: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
