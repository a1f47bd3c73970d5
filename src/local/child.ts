import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

/**
 * Leaves a watcher in the program's process group, then becomes the program. The watcher reads a pipe whose other
 * end only we hold, so however we die, even by SIGKILL, it sees the pipe close and kills the group.
 */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-';
const QUOTED_LINES = 15;
const QUOTED_WIDTH = 400;

export interface Child {
  readonly pid: number | undefined;
  /** Resolves when the program has gone, with its exit code, or null if a signal ended it. */
  readonly ended: Promise<number | null>;
  readonly running: boolean;
  /** Whether it was we who ended it. */
  readonly stopped: boolean;
  /** An error that says how the program ended, or else `what` it did, and quotes the end of its log. */
  failure(what?: string): Error;
  /** Kills it, after a SIGTERM and up to `graceMs` if that is given. */
  stop(graceMs?: number): Promise<void>;
}

export interface ChildOptions {
  /** The file that takes its output. */
  log: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** Runs a program that cannot outlive this process, in a session of its own so that Ctrl-C reaches only us. */
export function startChild(program: string, args: readonly string[], { log, env, cwd }: ChildOptions): Child {
  const output = openSync(log, 'w', 0o600);
  const child = spawn('/bin/sh', ['-c', TETHER, 'sh', program, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', output, output],
  });
  closeSync(output);

  let ending: string | undefined;
  let stopped = false;
  const ended = new Promise<number | null>((resolve) => {
    child.on('error', (error) => {
      ending = `could not be run: ${error.message}`;
      resolve(null);
    });
    child.on('exit', (code, signal) => {
      ending = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      resolve(code);
    });
  });

  return {
    pid: child.pid,
    ended,
    get running() {
      return ending === undefined;
    },
    get stopped() {
      return stopped;
    },
    failure: (what) => new Error(`${basename(program)} ${ending ?? what}. ${quoteEnd(log)}`),
    async stop(graceMs = 0) {
      stopped = true;
      child.kill(graceMs > 0 ? 'SIGTERM' : 'SIGKILL');
      const impatience = setTimeout(() => child.kill('SIGKILL'), graceMs);
      await ended;
      clearTimeout(impatience);
    },
  };
}

function quoteEnd(log: string): string {
  try {
    const lines = readFileSync(log, 'utf8').trimEnd().split('\n').slice(-QUOTED_LINES);
    const quoted = lines.map((line) => `  ${stripVTControlCharacters(line).slice(0, QUOTED_WIDTH)}`);
    return [`The end of ${log}:`, ...quoted].join('\n');
  } catch {
    return `Its log, ${log}, cannot be read.`;
  }
}
