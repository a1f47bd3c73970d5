import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, existsSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const CLAIM = /^lock-(\d+)-/;

/**
 * Takes a directory for this process, and returns the function that gives it back, or else the ID of the process
 * that has it.
 *
 * Node has no flock, and a PID file lies after a crash. So a claim is a named pipe that its maker keeps open: the
 * kernel closes it however the maker ends. Each claims first and looks second, so two can never both win.
 */
export function lockDirectory(directory: string): { release: () => void } | { holder: number } {
  const name = `lock-${process.pid}-${randomUUID()}`;
  const path = join(directory, name);
  execFileSync('mkfifo', ['-m', '600', path]);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const release = () => {
    rmSync(path, { force: true });
    closeSync(descriptor);
  };

  const others = readdirSync(directory).filter((entry) => CLAIM.test(entry) && entry !== name);
  const live = others.find((entry) => hasReader(join(directory, entry)));
  if (live) {
    release();
    return { holder: Number(CLAIM.exec(live)?.[1]) };
  }
  for (const stale of others) rmSync(join(directory, stale), { force: true });
  return { release };
}

/** Whether a directory has been claimed, and only by processes that have ended without giving it back. */
export function isAbandoned(directory: string): boolean {
  const claims = existsSync(directory) ? readdirSync(directory).filter((entry) => CLAIM.test(entry)) : [];
  return claims.length > 0 && !claims.some((entry) => hasReader(join(directory, entry)));
}

function hasReader(pipe: string): boolean {
  try {
    closeSync(openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}
