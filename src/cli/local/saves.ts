// Noticing that the files have been saved. Editors replace a file in so many ways that looking is surer than watching.
import { stat } from 'node:fs/promises';
import { pause, systemClock } from '../../common/clock.ts';
import type { FileFlags } from '../shared/flags.ts';
import { filesAt } from '../shared/manifests.ts';

const LOOK_MS = 300;

export async function versionOf({ filename = [], recursive = false }: FileFlags): Promise<string> {
  const files = await Promise.all(filename.map((path) => filesAt(path, recursive).catch(() => [])));
  const stamps = files.flat().map((file) =>
    stat(file).then(
      ({ mtimeMs, size, ino }) => [file, mtimeMs, size, ino],
      () => [],
    ),
  );
  return JSON.stringify(await Promise.all(stamps));
}

/** Yields each time that they differ from `version`, once they have come to rest. Standard input cannot be read again. */
export async function* saves(flags: FileFlags, version: string, signal: AbortSignal): AsyncGenerator<void> {
  if (!flags.filename || flags.filename.includes('-')) return;
  for (let [applied, last] = [version, version]; !signal.aborted; await pause(systemClock, LOOK_MS, signal)) {
    const now = await versionOf(flags);
    if (now === last && now !== applied) {
      applied = now;
      yield;
    }
    last = now;
  }
}
