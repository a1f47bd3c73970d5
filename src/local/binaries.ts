import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { pause, systemClock } from '../common/clock.ts';
import { messageOf } from '../common/log.ts';
import { installFromConda, installFromEnvtest, KUBERNETES, type Archive, type Install } from './install.ts';
import { lockDirectory } from './lock.ts';

/** Absolute paths of the control plane's programs. */
export interface Binaries {
  etcd: string;
  apiServer: string;
  controllerManager?: string;
  kubectl?: string;
}

export interface FindOptions {
  env: NodeJS.ProcessEnv;
  onProgress?: (text: string) => void;
  /** Replaces the envtest release for this platform. */
  archive?: Archive;
}

/** Looks in KUBEBUILDER_ASSETS, on PATH and in our cache, and otherwise fills the cache. */
export async function findBinaries(options: FindOptions): Promise<Binaries> {
  const { env } = options;
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean);
  if (env.KUBEBUILDER_ASSETS) {
    const assets = binariesIn([env.KUBEBUILDER_ASSETS]);
    if (assets) return assets;
    throw new Error(
      `KUBEBUILDER_ASSETS is ${env.KUBEBUILDER_ASSETS}, which does not hold both etcd and kube-apiserver. ` +
        'Correct it, or unset it to have them installed.',
    );
  }

  const xdg = env.XDG_CACHE_HOME;
  const cache = join(xdg && isAbsolute(xdg) ? xdg : join(env.HOME || homedir(), '.cache'), 'moorage');
  const target = join(cache, `kubernetes-${KUBERNETES}-${process.platform}-${process.arch}`);
  const found = binariesIn(path) ?? binariesIn([target]);
  if (found) return found;

  await mkdir(cache, { recursive: true });
  const release = await waitForLock(cache, options.onProgress);
  try {
    return binariesIn([target]) ?? (await install(target, path, options));
  } finally {
    release();
  }
}

/** Tries each source in a scratch directory. Only a complete result gets the target's name, by one rename. */
async function install(target: string, path: string[], options: FindOptions): Promise<Binaries> {
  const { env, onProgress = () => {} } = options;
  const scratch = `${target}.partial`;
  const job: Install = { scratch, env, onProgress };
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => which(name, path)).find(Boolean);
  const sources = [
    ...(conda ? [{ name: 'conda-forge', run: () => installFromConda(conda, job) }] : []),
    { name: 'the envtest release', run: () => installFromEnvtest(job, options.archive) },
  ];

  const failures: string[] = [];
  for (const source of sources) {
    try {
      await remove(scratch);
      await mkdir(scratch);
      const programs = await source.run();
      if (!binariesIn([programs])) throw new Error('It lacks etcd or kube-apiserver.');
      await remove(target);
      await rename(programs, target);
      break;
    } catch (error) {
      onProgress(`Could not install from ${source.name}`);
      failures.push(`From ${source.name}: ${messageOf(error)}`);
    } finally {
      await remove(scratch);
    }
  }
  const installed = binariesIn([target]);
  if (installed) return installed;
  const advice = 'Put them on PATH, or set KUBEBUILDER_ASSETS to a directory that holds them.';
  throw new Error([`Could not install etcd and kube-apiserver. ${advice}`, ...failures].join('\n'));
}

async function waitForLock(cache: string, onProgress?: (text: string) => void): Promise<() => void> {
  for (let attempt = 0; ; attempt++) {
    const lock = lockDirectory(cache);
    if ('release' in lock) return lock.release;
    if (attempt === 0) onProgress?.(`Waiting for process ${lock.holder}, which is installing Kubernetes`);
    await pause(systemClock, 200 + Math.random() * 200);
  }
}

function binariesIn(directories: string[]): Binaries | undefined {
  const etcd = which('etcd', directories);
  const apiServer = which('kube-apiserver', directories);
  if (!etcd || !apiServer) return undefined;
  return {
    etcd,
    apiServer,
    controllerManager: which('kube-controller-manager', directories),
    kubectl: which('kubectl', directories),
  };
}

function which(name: string, directories: string[]): string | undefined {
  return directories.map((directory) => resolve(directory, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}
