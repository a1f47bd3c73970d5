// The command line as a real process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { eventually } from './eventually.ts';

/** Starts the built program. Its output so far is in `stdout` and `stderr`. */
export function startCommand(program, args, env = {}) {
  const child = spawn(process.execPath, [program.path, ...args], { env: { ...process.env, ...env } });
  const command = {
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([code]) => ({ code, stdout: command.stdout, stderr: command.stderr })),
    signal: (name) => child.kill(name),
    says: (text) =>
      eventually(() => expect(command.stdout + command.stderr).toContain(text), { timeout: 240_000 }),
  };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (command[name] += text));
  }
  child.stdin.end();
  return command;
}
