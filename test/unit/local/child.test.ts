import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startChild } from '../../../src/local/child.ts';
import { lockDirectory } from '../../../src/local/lock.ts';
import { scratch, script } from './scratch.ts';

function start(body) {
  const cwd = scratch();
  const log = join(cwd, 'log');
  const child = startChild(script(cwd, 'daemon', body), [], { cwd, log, env: process.env });
  onTestFinished(() => child.stop());
  return { child, log };
}

/**
 * Runs a parent in its own process group, as a shell would. It locks a directory, survives SIGINT, and starts a
 * child that echoes on a connection to us, which closes when the child dies.
 */
async function startFamily() {
  const directory = scratch();
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const echo = `const s = net.connect(${server.address().port}, '127.0.0.1'); s.pipe(s)`;
  const contents = `
    import { startChild } from './child.ts';
    import { lockDirectory } from './lock.ts';
    process.on('SIGINT', () => console.log('interrupted'));
    lockDirectory('.');
    startChild(process.execPath, ['-e', ${JSON.stringify(echo)}], { cwd: '.', log: 'log', env: {} });`;
  const outfile = join(directory, 'parent.cjs');
  const resolveDir = join(import.meta.dirname, '../../../src/local');
  await build({ stdin: { contents, resolveDir }, bundle: true, platform: 'node', outfile });

  const parent = spawn(process.execPath, [outfile], { cwd: directory, detached: true });
  onTestFinished(() => void parent.kill('SIGKILL'));
  const [connection] = await once(server, 'connection');
  return { parent, connection, directory };
}

test('Ctrl-C reaches only the parent, and SIGKILL of the parent ends the child', async () => {
  const { parent, connection } = await startFamily();
  process.kill(-Number(parent.pid), 'SIGINT');
  await once(parent.stdout, 'data');
  connection.write('still there');
  expect(String(await once(connection, 'data'))).toBe('still there');

  parent.kill('SIGKILL');
  await once(connection, 'close');
});

test('a lock names its holder, and is free once the holder is killed', async () => {
  const { parent, directory } = await startFamily();
  expect(lockDirectory(directory)).toEqual({ holder: parent.pid });

  parent.kill('SIGKILL');
  await once(parent, 'exit');
  lockDirectory(directory).release();
  expect(readdirSync(directory).filter((name) => name.startsWith('lock'))).toEqual([]);
});

test('a failure says how the program ended, and quotes only the end of its log, without colours', async () => {
  const { child } = start(String.raw`seq 100; printf '\033[31mno space left\033[0m\n' >&2; exit 3`);
  expect(await child.ended).toBe(3);
  const { message } = child.failure();
  expect(message).toMatch(/^daemon exited with code 3\./);
  expect(message).toMatch(/ 100\n {2}no space left$/);
  expect(message).not.toContain(' 50\n');
});

test('a program that ignores SIGTERM is killed when its grace runs out', async () => {
  const { child, log } = start(`trap '' TERM; echo deaf; exec sleep 600`);
  await vi.waitFor(() => expect(readFileSync(log, 'utf8')).toBe('deaf\n'), 10_000);
  await child.stop(10);
  expect(child.failure().message).toContain('was ended by SIGKILL');
});
