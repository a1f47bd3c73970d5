// Where the webhooks' certificate comes from.
import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { selfSignedCertificate, type Certificate } from '../../common/certificates.ts';
import { sameJson } from '../../common/json.ts';
import { hasStatus, type KubeClient } from '../../kube/client.ts';
import { secrets, secretText, type Secret } from '../../kube/objects.ts';
import { createObject, getObject, pathOf } from '../../kube/verbs.ts';
import { ownAccount } from '../access.ts';
import type { Service } from './registration.ts';

/** Without a `caBundle`, somebody else tells the API server whom to trust. */
export interface Serving extends Certificate {
  caBundle?: string;
}

/** Asked again every so often. */
export type CertificateSource = (now: number) => Promise<Serving>;

const DAY = 86_400_000;
const LIFE_DAYS = 365;
/** A successor is trusted long before it is served, so that no replica need agree with another on the moment. */
const SUCCESSOR_DAYS = 120;
const RETIRE_DAYS = 60;
const KEY = 'certificates.json';

/** Undefined unless the folder holds a certificate. */
export function fromFolder(folder: string): CertificateSource | undefined {
  const read = (name: string) => readFile(join(folder, name), 'utf8');
  const has = (name: string) => existsSync(join(folder, name));
  if (!has('tls.crt')) return undefined;
  return async () => ({
    cert: await read('tls.crt'),
    key: await read('tls.key'),
    caBundle: has('ca.crt') ? await read('ca.crt') : undefined,
  });
}

export function inMemory(names: string[]): CertificateSource {
  let held: Certificate[] = [];
  return async (now) => servingOf((held = await renewed(held, names, now)), now);
}

/**
 * The replicas behind a Service share their certificates through a Secret of the same name. Their ServiceAccount
 * owns it, so that the private keys go with the installation.
 */
export function fromSecret(client: KubeClient, service: Service): CertificateSource {
  const names = [`${service.name}.${service.namespace}.svc`];
  const source: CertificateSource = async (now) => {
    const secret = await getObject(client, secrets, service);
    const held = JSON.parse((secret && secretText(secret, KEY)) ?? '[]') as Certificate[];
    const wanted = await renewed(held, names, now);
    const owner = secret?.metadata.ownerReferences ? undefined : await ownAccount(client, service.namespace);
    if (sameJson(held, wanted) && !owner) return servingOf(held, now);
    const data = { [KEY]: btoa(JSON.stringify(wanted)) };
    const metadata = { ...(secret?.metadata ?? service), ...(owner && { ownerReferences: [owner] }) };
    const body: Secret = { apiVersion: 'v1', kind: 'Secret', metadata, data };
    try {
      if (secret) await client.request({ method: 'PUT', path: pathOf(secrets, service), body });
      else await createObject(client, secrets, body);
      return servingOf(wanted, now);
    } catch (error) {
      if (hasStatus(error, 409)) return source(now); // Another replica was first.
      throw error;
    }
  };
  return source;
}

/** Oldest first. One made for another name, as after a restore into another namespace, is dropped. */
async function renewed(held: Certificate[], names: string[], now: number): Promise<Certificate[]> {
  const valid = held.filter((each) => daysLeft(each, now) > 0 && names.every((name) => isFor(each, name)));
  if (valid.some((each) => daysLeft(each, now) > SUCCESSOR_DAYS)) return valid;
  return [...valid, await selfSignedCertificate({ names, days: LIFE_DAYS, from: now })];
}

function isFor({ cert }: Certificate, name: string): boolean {
  return new X509Certificate(cert)[isIP(name) ? 'checkIP' : 'checkHost'](name) !== undefined;
}

function servingOf(held: Certificate[], now: number): Serving {
  const served = held.reduceRight((newer, each) => (daysLeft(each, now) > RETIRE_DAYS ? each : newer));
  return { ...served, caBundle: held.map(({ cert }) => cert).join('') };
}

function daysLeft({ cert }: Certificate, now: number): number {
  return (Date.parse(new X509Certificate(cert).validTo) - now) / DAY;
}
