import { existsSync } from 'node:fs';
import { chmod, mkdir, rm } from 'node:fs/promises';
import { get } from 'node:https';
import { basename, join, resolve } from 'node:path';
import { pause, systemClock } from '../common/clock.ts';
import type { Binaries } from './binaries.ts';
import { startChild, type Child } from './child.ts';
import { FILES, writeCredentials, writeKubeconfig, type Credentials } from './credentials.ts';
import { apiServerFlags, controllerManagerFlags, ETCD_SOCKET, etcdFlags } from './flags.ts';
import { lockDirectory } from './lock.ts';
import { onFreePort } from './ports.ts';

export interface ControlPlaneOptions {
  binaries: Binaries;
  /** Holds the data, credentials and logs, and is closed to other users. Starting on it again carries on. */
  directory: string;
  /** False leaves kube-controller-manager to `startControllerManager`. */
  controllerManager?: boolean;
  /** False turns fsync off. */
  durable?: boolean;
  /** The programs' whole environment. */
  env?: Record<string, string>;
  onProgress?: (text: string) => void;
}

export interface ControlPlane {
  /** The path of an administrator's kubeconfig. */
  readonly kubeconfig: string;
  readonly url: string;
  /** Whether the binaries include kube-controller-manager, without which nothing collects garbage. */
  readonly hasControllerManager: boolean;
  /** Resolves with the reason if a process dies by itself. It never rejects, and stopping does not resolve it. */
  readonly exited: Promise<Error>;
  /**
   * The garbage collector looks for new kinds only every 30 s, so start it once the CRDs are established. Does
   * nothing if it is running, or if there is none.
   */
  startControllerManager(): Promise<void>;
  /** Makes an outage: connections break at once, and new ones are refused. */
  stopApiServer(): Promise<void>;
  /** Ends the outage, on the same port and with the same credentials. */
  startApiServer(): Promise<void>;
  stop(): Promise<void>;
}

const START_TIMEOUT_S = 120;
const POLL_MS = 40;
/** The system namespaces are made in the background, and may come after readiness. */
const API_SERVER_CHECKS = ['/readyz', '/api/v1/namespaces/default', '/api/v1/namespaces/kube-system'];

/** Runs etcd, kube-apiserver and kube-controller-manager as children of this process, for this user alone. */
export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { binaries } = options;
  const directory = resolve(options.directory);
  await mkdir(directory, { recursive: true });
  await chmod(directory, 0o700); // This is also what keeps other users from etcd's socket.
  const lock = lockDirectory(directory);
  if ('holder' in lock) {
    throw new Error(
      `Process ${lock.holder} is already running a control plane in ${directory}. Stop it first.`,
    );
  }

  const { launch, exited, stopAll } = supervise(directory, options);
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= stopAll().then(lock.release));

  try {
    const socket = join(directory, ETCD_SOCKET);
    await rm(socket, { force: true });
    const [credentials] = await Promise.all([
      writeCredentials(directory),
      // The others keep nothing and are simply killed. etcd is given time to close its files.
      launch(binaries.etcd, etcdFlags(options.durable ?? true), async () => existsSync(socket), 5000),
    ]);

    const launchApiServer = (port: number) =>
      launch(binaries.apiServer, apiServerFlags(port), () => answers(port, API_SERVER_CHECKS, credentials));
    const first = await onFreePort(async (port) => ({ port, child: await launchApiServer(port) }));
    const url = `https://127.0.0.1:${first.port}`;
    await writeKubeconfig(directory, url, credentials);

    let apiServer = first.child;
    let controllerManager: Promise<Child> | undefined;
    const plane: ControlPlane = {
      kubeconfig: join(directory, FILES.kubeconfig),
      url,
      hasControllerManager: binaries.controllerManager !== undefined,
      exited,
      async startControllerManager() {
        const program = binaries.controllerManager;
        if (!program) return;
        await (controllerManager ??= onFreePort((port) =>
          launch(program, controllerManagerFlags(port), () => answers(port, ['/healthz'], credentials)),
        ));
      },
      stopApiServer: () => apiServer.stop(),
      async startApiServer() {
        if (!apiServer.running) apiServer = await launchApiServer(first.port);
      },
      stop,
    };
    if (options.controllerManager ?? true) await plane.startControllerManager();
    return plane;
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Starts programs in a directory, notices when one dies, and stops them in the reverse order. */
function supervise(directory: string, { onProgress, env: given }: ControlPlaneOptions) {
  // Our own environment is not passed on: ETCD_* variables would clash with the flags, and no proxy is wanted.
  const env = { ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }), ...given };
  const children: { child: Child; graceMs: number }[] = [];
  let closed = false;
  let death: Error | undefined;
  let announce: (reason: Error) => void;
  const exited = new Promise<Error>((resolve) => (announce = resolve));

  async function launch(program: string, flags: string[], ready: () => Promise<boolean>, graceMs = 0) {
    if (closed) throw new Error('The control plane has been stopped.');
    const name = basename(program);
    onProgress?.(`Starting ${name}`);
    const child = startChild(program, flags, { cwd: directory, env, log: join(directory, `${name}.log`) });
    children.push({ child, graceMs });

    const deadline = systemClock.elapsed() + START_TIMEOUT_S * 1000;
    while (!(await ready())) {
      if (death || !child.running || systemClock.elapsed() > deadline) {
        const reason = death ?? child.failure(`was not ready after ${START_TIMEOUT_S} s`);
        await child.stop();
        throw reason;
      }
      await pause(systemClock, POLL_MS);
    }
    void child.ended.then(() => {
      if (!child.stopped) announce((death ??= child.failure()));
    });
    return child;
  }

  async function stopAll() {
    closed = true;
    for (const { child, graceMs } of children.toReversed()) await child.stop(graceMs);
  }

  return { launch, exited, stopAll };
}

async function answers(port: number, paths: string[], { ca, token }: Credentials): Promise<boolean> {
  const headers = { authorization: `Bearer ${token}` };
  for (const path of paths) {
    const status = await new Promise<number | undefined>((resolve) => {
      const signal = AbortSignal.timeout(2000);
      get({ host: '127.0.0.1', port, path, ca, headers, signal, agent: false }, (response) =>
        resolve(response.resume().statusCode),
      ).on('error', () => resolve(undefined));
    });
    if (status !== 200) return false;
  }
  return true;
}
