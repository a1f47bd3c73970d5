import { ensure } from '../common/collections.ts';
import { secretText, type Secret } from '../kube/objects.ts';
import {
  parseCredentials,
  PEM_KEYS,
  type Credentials,
  type PemFiles,
} from '../openstack/connection/credentials.ts';
import { CloudError, isFault } from '../openstack/errors.ts';

/** A Secret's object is replaced when it changes, so what was parsed from it goes with it. */
const parsed = new WeakMap<Secret, Map<string, Credentials>>();

/** A client certificate may also have the keys of a TLS Secret. */
export function pemFilesIn(secret: Secret): PemFiles {
  const [cert, key] = secretText(secret, 'cert') ? ['cert', 'key'] : ['tls.crt', 'tls.key'];
  const clientCert = secretText(secret, cert);
  return {
    cacert: secretText(secret, 'cacert'),
    cert: clientCert,
    key: clientCert && secretText(secret, key),
  };
}

/** The same as a Secret's data. */
export function pemData(files: PemFiles): Record<string, string> {
  return Object.fromEntries(
    PEM_KEYS.flatMap((key) => (files[key] ? [[key, Buffer.from(files[key]).toString('base64')]] : [])),
  );
}

/** One entry of a Secret's clouds.yaml. A failure names the Secret. */
export function credentialsIn(secret: Secret, { cloudName, region }: { cloudName: string; region?: string }) {
  const known = ensure(parsed, secret, () => new Map<string, Credentials>());
  return ensure(known, JSON.stringify([cloudName, region]), () => {
    const source = `Secret/${secret.metadata.name}`;
    const cloudsYaml = secretText(secret, 'clouds.yaml');
    if (cloudsYaml === undefined) throw new CloudError('misconfigured', `${source} has no key clouds.yaml`);
    try {
      return parseCredentials({ cloudsYaml, cloudName, region, ...pemFilesIn(secret) });
    } catch (error) {
      throw isFault(error, 'misconfigured')
        ? new CloudError(error.fault, `${source}: ${error.message}`)
        : error;
    }
  });
}
