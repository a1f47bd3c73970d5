import { ensure } from '../common/collections.ts';
import { secretText, type Secret } from '../kube/objects.ts';
import { parseCredentials, type Credentials } from '../openstack/connection/credentials.ts';
import { CloudError, isFault } from '../openstack/errors.ts';

/** A Secret's object is replaced when it changes, so what was parsed from it goes with it. */
const parsed = new WeakMap<Secret, Map<string, Credentials>>();

/** One entry of a Secret's clouds.yaml. A failure names the Secret. */
export function credentialsIn(secret: Secret, { cloudName, region }: { cloudName: string; region?: string }) {
  const known = ensure(parsed, secret, () => new Map<string, Credentials>());
  return ensure(known, JSON.stringify([cloudName, region]), () => {
    const source = `Secret/${secret.metadata.name}`;
    const cloudsYaml = secretText(secret, 'clouds.yaml');
    if (cloudsYaml === undefined) throw new CloudError('misconfigured', `${source} has no key clouds.yaml`);
    try {
      return parseCredentials({ cloudsYaml, cloudName, region, cacert: secretText(secret, 'cacert') });
    } catch (error) {
      throw isFault(error, 'misconfigured')
        ? new CloudError(error.fault, `${source}: ${error.message}`)
        : error;
    }
  });
}
