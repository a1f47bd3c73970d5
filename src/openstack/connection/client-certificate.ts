// The certificate that a cloud may ask its clients to show.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { CloudError } from '../errors.ts';

export interface ClientCertificate {
  cert: string;
  key: string;
}

/** Both are PEM. Without `key`, it must be in `cert`, as the `openstack` client allows. */
export function clientCertificateOf(cert: string, key = cert): ClientCertificate {
  const pem = (text: string) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const pair = { cert: pem(cert), key: pem(key) };
  const certificate = read(
    () => new X509Certificate(pair.cert),
    'the client certificate is not a PEM certificate',
  );
  const privateKey = read(
    () => createPrivateKey(pair.key),
    "the client certificate's key is missing, encrypted, or not PEM",
  );
  if (!certificate.checkPrivateKey(privateKey))
    throw new CloudError('misconfigured', 'the client certificate and its key do not belong together');
  return pair;
}

function read<T>(parse: () => T, problem: string): T {
  try {
    return parse();
  } catch {
    throw new CloudError('misconfigured', problem);
  }
}
