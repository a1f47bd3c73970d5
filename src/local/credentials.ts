import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { selfSignedCertificate } from '../common/certificates.ts';

/** The files with secrets in a control plane's directory. */
export const FILES = {
  cert: 'serving.crt',
  key: 'serving.key',
  tokens: 'tokens.csv',
  serviceAccountKey: 'service-accounts.key',
  kubeconfig: 'kubeconfig',
};

/** What a client needs to trust the control plane and to be its administrator. */
export interface Credentials {
  ca: string;
  token: string;
}

/** All is new at each start, except the key that signs service account tokens, so that those stay good. */
export async function writeCredentials(directory: string): Promise<Credentials> {
  const { cert, key } = await selfSignedCertificate({ names: ['127.0.0.1', 'localhost'], days: 365 });
  const token = randomBytes(32).toString('hex');
  await writeSecret(directory, FILES.cert, cert);
  await writeSecret(directory, FILES.key, key);
  await writeSecret(directory, FILES.tokens, `${token},admin,admin,system:masters\n`);
  if (!existsSync(join(directory, FILES.serviceAccountKey))) {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    await writeSecret(directory, FILES.serviceAccountKey, privateKey.export({ type: 'sec1', format: 'pem' }));
  }
  return { ca: cert, token };
}

export async function writeKubeconfig(directory: string, server: string, { ca, token }: Credentials) {
  const name = 'moorage';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': btoa(ca) } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: 'default' } }],
    'current-context': name,
  };
  await writeSecret(directory, FILES.kubeconfig, `${JSON.stringify(config, null, 2)}\n`);
}

async function writeSecret(directory: string, name: string, content: string | Buffer): Promise<void> {
  const path = join(directory, name);
  await writeFile(`${path}.new`, content, { mode: 0o600 });
  await rename(`${path}.new`, path);
}
