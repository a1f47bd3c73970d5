import { execFileSync } from 'node:child_process';

export function run(program: string, ...args: string[]): Buffer {
  return execFileSync(program, args, { maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'inherit'] });
}

/** An archive that depends only on the files' names and contents. It needs GNU tar. */
export function tar(folder: string, ...args: string[]): Buffer {
  const uniform = ['--sort=name', '--mtime=@0', '--owner=0', '--group=0', '--numeric-owner', '--mode=go=rX'];
  return run('tar', '--create', '--directory', folder, ...uniform, ...args);
}
