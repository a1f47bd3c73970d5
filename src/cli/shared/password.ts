import { execFileSync } from 'node:child_process';
import { ensure } from '../../common/collections.ts';
import { findUserCloud } from '../../openstack/connection/user-cloud.ts';
import { harmless } from './terminal.ts';

const typed = new Map<string, string>();

/** The shell hides what is typed, and puts the terminal right again if it is interrupted. */
function askPassword(cloudName: string): string | undefined {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  const script = 'IFS= read -rsp "$0" word; echo >&2; printf %s "$word"';
  const prompt = `Password for ${harmless(cloudName)}: `;
  return ensure(typed, cloudName, () =>
    execFileSync('bash', ['-c', script, prompt], {
      stdio: ['inherit', 'pipe', 'inherit'],
      encoding: 'utf8',
      // An exported SHELLOPTS, or a BASH_ENV, could make it trace what is typed.
      env: { PATH: process.env.PATH },
    }),
  );
}

/** The user's own credentials. A password that they lack is asked for once. */
export function userCloud(cloudName: string, env: NodeJS.ProcessEnv) {
  return findUserCloud(cloudName, env, () => askPassword(cloudName));
}
