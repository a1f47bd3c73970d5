// `moorage run` as a real process.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { eventually } from './eventually.ts';

const LOOPBACK = ['--health-addr=127.0.0.1:0', '--webhook-host=127.0.0.1', '--allow-networks=127.0.0.0/8'];

/** Builds the program, and keeps count of the replicas that it starts so that `close` can end them. */
export async function buildProgram() {
  const directory = await mkdtemp(join(tmpdir(), 'moorage-build-'));
  await promisify(execFile)(process.execPath, ['scripts/build.js', join(directory, 'dist')]);
  const replicas = [];
  let kubeconfigs = 0;
  return {
    path: join(directory, 'dist/moorage.js'),
    /** `kube` is a `KubeConfig`. */
    async run(kube, flags, env = {}) {
      const path = join(directory, `kubeconfig-${kubeconfigs++}`);
      await writeFile(path, await kubeconfigOf(kube));
      const args = [join(directory, 'dist/moorage.js'), 'run', `--kubeconfig=${path}`, ...LOOPBACK, ...flags];
      const replica = new Replica(args, env);
      replicas.push(replica);
      return replica;
    },
    async close() {
      await Promise.all(replicas.map((replica) => replica.kill('SIGKILL')));
      await rm(directory, { recursive: true });
    },
  };
}

async function kubeconfigOf({ server, namespace, credentials }) {
  const { authorization, tls } = await credentials();
  const cluster = { server, 'certificate-authority-data': Buffer.from(tls.ca).toString('base64') };
  return JSON.stringify({
    clusters: [{ name: 'it', cluster }],
    users: [{ name: 'it', user: { token: authorization.replace('Bearer ', '') } }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it', namespace } }],
    'current-context': 'it',
  });
}

class Replica {
  /** Its log, line by line. */
  lines = [];
  /** Resolves with the exit code. */
  exited;
  #child;

  constructor(args, env) {
    this.#child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    createInterface({ input: this.#child.stderr }).on('line', (line) => this.lines.push(line));
    this.exited = once(this.#child, 'close').then(([code]) => code);
  }

  /** Waits for a line of the log whose message has this text, and returns it. Every line must be JSON. */
  logged(text) {
    return eventually(
      () => {
        expect(this.lines.join('\n')).toContain(text);
        return this.lines.map((line) => JSON.parse(line)).find(({ msg }) => msg.includes(text));
      },
      { timeout: 60_000 },
    );
  }

  async port(listener) {
    return (await this.logged(`serving ${listener}`)).port;
  }

  async readiness() {
    return (await fetch(`http://127.0.0.1:${await this.port('probes')}/readyz`)).text();
  }

  untilReadiness(text) {
    return eventually(async () => expect(await this.readiness()).toContain(text));
  }

  signal(signal) {
    this.#child.kill(signal);
  }

  kill(signal) {
    this.signal(signal);
    return this.exited;
  }
}
