// Running programs, and waiting for what they start.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { eventually } from '../support/eventually.ts';

if (!process.env.NODES_DIR)
  throw new Error('Start this test with `npm run test:nodes` or `npm run test:pod`.');

/** In the folder that holds the run's kubeconfigs and release. It stays afterwards. */
export const pathTo = (...names) => join(process.env.NODES_DIR, ...names);

export function write(name, content) {
  const path = pathTo(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}

/** Returns what the program printed. */
export async function run(program, args, { input = '', env = {} } = {}) {
  const running = promisify(execFile)(program, args, {
    maxBuffer: Infinity,
    env: { ...process.env, ...env },
  });
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout;
}

export const guest = (...args) => run('test/lab/guest', args);
export const lab = (...args) => run('test/lab/openstack-lab', args);

export const linesOf = (text) => text.split('\n').filter(Boolean);
export const objectsIn = (yaml) => parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);
export const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);

/** The spec of the first object of a kind, or else of a ClusterClass's template for it. */
export const specOf = (objects, kind) =>
  ofKind(objects, kind)[0]?.spec ?? ofKind(objects, `${kind}Template`)[0].spec.template.spec;

export const note = (text) => console.log(`${new Date().toISOString().slice(11, 19)} ${text}`);

/** Guests are slow, and each look at them takes a processor that they need. */
export const until = (check) => eventually(check, { timeout: 900_000, interval: 3000 });
