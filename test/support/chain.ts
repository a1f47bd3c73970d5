// A root, an intermediate that it signed, and a certificate for 127.0.0.1 that the intermediate signed.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

async function issue(subject, extension, issuer?) {
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    notBefore: new Date(Date.now() - 60_000),
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm,
    extensions: [extension],
  });
  return { subject, keys, pem: `${certificate.toString('pem')}\n` };
}

/** `served` is for the server. Each of `anchors` is enough for a client in Go. */
export async function certificateChain() {
  const isAuthority = new x509.BasicConstraintsExtension(true, undefined, true);
  const root = await issue('CN=root', isAuthority);
  const intermediate = await issue('CN=intermediate', isAuthority, root);
  const names = new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }]);
  const leaf = await issue('CN=leaf', names, intermediate);
  const key = KeyObject.from(leaf.keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return {
    served: { cert: leaf.pem + intermediate.pem, key },
    anchors: [root.pem, intermediate.pem, leaf.pem],
  };
}
