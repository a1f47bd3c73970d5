// The current release, built from git history.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

/** What users run, and so what every later commit must take over from. */
export const RELEASE = 'd364070';

const run = promisify(execFile);

/** With today's dependencies, which spares an installation. */
export async function buildRelease() {
  const cwd = await mkdtemp(join(tmpdir(), 'moorage-release-'));
  await run('git', ['archive', '--output', join(cwd, 'source.tar'), RELEASE]).catch((cause) => {
    throw new Error(`The history lacks ${RELEASE}: run git fetch --unshallow.`, { cause });
  });
  await run('tar', ['-xf', 'source.tar'], { cwd });
  await symlink(resolve('node_modules'), join(cwd, 'node_modules'));
  await run(process.execPath, ['scripts/build.js'], { cwd });
  return {
    path: join(cwd, 'dist/moorage.js'),
    examples: join(cwd, 'examples'),
    close: () => rm(cwd, { recursive: true }),
  };
}

/** From now on, what the cloud is made to change by anybody but the test. */
export function changesFromNow({ requests }) {
  const first = requests.length;
  return () =>
    requests
      .slice(first)
      .filter(({ method, path }) => !['GET', 'HEAD'].includes(method) && !path.endsWith('/auth/tokens'))
      .filter(({ userAgent, status }) => userAgent !== 'moorage-test' && status < 400)
      .map(({ method, service, path }) => `${method} ${service} ${path}`);
}
