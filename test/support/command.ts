// The command line as a real process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { expect } from 'vitest';
import { eventually } from './eventually.ts';

/**
 * Starts the built program. Its output so far is in `stdout` and `stderr`. With `terminalIn`, `args` is a line for a
 * shell in that folder, and util-linux's `script` gives it a terminal.
 */
export function startCommand(program, args, extraEnv = {}, { terminalIn }: { terminalIn?: string } = {}) {
  const env = { ...process.env, ...extraEnv };
  const line = `stty cols 200 rows 50; moorage() { exec '${process.execPath}' '${program.path}' "$@"; }; ${args}`;
  const child = terminalIn
    ? spawn('script', ['-qefc', line, '/dev/null'], {
        env: { ...env, TERM: 'xterm', SHELL: 'bash' },
        cwd: terminalIn,
      })
    : spawn(process.execPath, [program.path, ...args], { env });
  const command = {
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([code]) => ({ code, stdout: command.stdout, stderr: command.stderr })),
    signal: (name) => child.kill(name),
    type: (text) => child.stdin.write(text),
    says: (text) =>
      eventually(() => expect(command.stdout + command.stderr).toContain(text), { timeout: 240_000 }),
  };
  for (const name of ['stdout', 'stderr']) {
    child[name]
      .setEncoding('utf8')
      .on('data', (text) => (command[name] += terminalIn ? stripVTControlCharacters(text) : text));
  }
  if (!terminalIn) child.stdin.end();
  return command;
}
