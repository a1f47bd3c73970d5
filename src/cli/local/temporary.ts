// The folders of runs that keep nothing.
import { lstatSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAbandoned } from '../../local/lock.ts';
import { controlPlaneIn } from './state.ts';

const remove = (directory: string) => rmSync(directory, { recursive: true, force: true, maxRetries: 3 });

/** It goes when this process ends. Those of runs that were killed go now. */
export function temporaryDirectory(): string {
  for (const name of readdirSync(tmpdir()).filter((each) => /^moorage-[\da-zA-Z]{6}$/.test(each))) {
    const found = join(tmpdir(), name);
    const about = lstatSync(found, { throwIfNoEntry: false });
    if (about?.isDirectory() && about.uid === process.getuid?.() && isAbandoned(controlPlaneIn(found)))
      remove(found);
  }
  const directory = mkdtempSync(join(tmpdir(), 'moorage-'));
  process.on('exit', () => remove(directory));
  return directory;
}
