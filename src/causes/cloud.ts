// What the credentials, the connection or the cloud's reply is the cause of.
import type { Entries } from './entry.ts';

/** `said` is the cloud's own message, or else what became of the request. */
const REPLY = { says: '{said}', also: ['requestID'] } as const;

export const CLOUD = {
  CredentialsUnusable: {
    ...REPLY,
    outlook: 'failed',
    means:
      'The Secret has no key `clouds.yaml`, or the entry is missing, is bad YAML (quote a password that starts with ' +
      '`*`, `&` or `!`), names no project, or names a region or an interface that the catalog lacks. A redirect means ' +
      'an `http` URL for an `https` service, or a maintenance page.',
    next: 'Correct the credentials in {secret}, or the cloudName that chooses among them. A change takes effect at once.',
  },
  CredentialsRefused: {
    ...REPLY,
    outlook: 'retrying',
    means: 'Keystone does not accept the user, the secret or the project.',
    next: 'Correct the credentials in {secret}. A change takes effect at once.',
  },
  NetworkRefused: {
    ...REPLY,
    outlook: 'failed',
    means:
      'The address is loopback, link-local or in a denied range. See ' +
      '[which addresses are dialled](credentials.md#which-addresses-are-dialled).',
    next: 'If the address is right, give its range to --allow-networks.',
  },
  OtherProject: {
    outlook: 'failed',
    says: 'the resource was recorded in project "{recorded}" of region "{recordedRegion}", but the credentials are for project "{current}" of region "{currentRegion}": restore the former credentials',
    means:
      'The credentials now lead to another project or region. To move, delete the object under the old ones.',
    next: 'Put credentials for the former project and region in {secret}. Nothing has been lost.',
  },
  OtherUser: {
    outlook: 'failed',
    says: 'the resource was recorded for user "{recorded}" of region "{recordedRegion}", but the credentials are for user "{current}" of region "{currentRegion}": restore the former credentials',
    means: 'A key pair stays with its user.',
    next: 'Put credentials for the former user and region in {secret}. Nothing has been lost.',
  },
  SecretBeingDeleted: {
    outlook: 'stuck',
    says: 'Waiting for Secret/{secretName}, which is being deleted, to be created again',
    means: 'Nothing could delete what was made with that Secret.',
    next: 'Name another Secret in {source}, or move what still uses {secret} to another and create it again.',
  },
  SecretLacksKey: {
    outlook: 'stuck',
    says: 'Waiting for Secret/{secretName} to have the key {key}',
    means: 'The Secret was made from a file with another name.',
    next: 'Add that key to Secret/{secretName}.',
  },
  CloudUnreachable: {
    ...REPLY,
    outlook: 'retrying',
    means:
      "No reply came, or a 5xx, or a proxy's. For a certificate that is not trusted, put its authority in the " +
      "Secret's `cacert` key: paths in `clouds.yaml` are not read. Otherwise check the endpoint and `HTTPS_PROXY`.",
  },
  Throttled: {
    ...REPLY,
    outlook: 'retrying',
    means: 'The cloud asked for a pause in requests.',
    next: 'It is retried. If it is frequent, lower --cloud-concurrency, or set --cloud-qps.',
  },
  QuotaExceeded: {
    ...REPLY,
    outlook: 'retrying',
    means: 'The project is full.',
    next: 'Delete what the project no longer needs, or have its quota raised: `openstack quota show --usage`. It is retried.',
  },
  NoFreeAddress: {
    ...REPLY,
    outlook: 'retrying',
    means: 'Every address of the subnet is taken.',
    next: 'The network has no free address. Release one, or add a subnet. It is retried.',
  },
  Forbidden: {
    ...REPLY,
    outlook: 'retrying',
    means: 'The field or the kind is for admins.',
    next: "The cloud's policy forbids this. Leave out what is for admins, or put other credentials in {secret}.",
  },
  CloudConflict: {
    ...REPLY,
    outlook: 'retrying',
    means:
      'Something that the request needs is busy, in use or gone. A 404 for an ID that a `name:` once led to means ' +
      'that its resource was replaced: refer to the new one with `id:`.',
  },
  CloudRefused: { ...REPLY, outlook: 'failed', means: 'The cloud finds fault with what the spec asks for.' },
  Unsupported: {
    ...REPLY,
    outlook: 'failed',
    means:
      'The cloud lacks the service, version, extension or zone, or Keystone cuts its lists short at a `list_limit`. ' +
      'It is tried again every `--observe-period`, unless that is 0.',
    next: 'Correct it in {source}, or leave it out. `moorage doctor` lists what the cloud lacks.',
  },
  Unexpected: {
    outlook: 'retrying',
    says: '{said}',
    means:
      'An error that is not from OpenStack, most often from the Kubernetes API server or a proxy in front of it.',
    next: "It is retried. If the error lasts, read the operator's log.",
  },
} as const satisfies Entries;
