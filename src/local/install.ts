import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../common/log.ts';
import { startChild } from './child.ts';

export const KUBERNETES = '1.34';

/** An installer works in `scratch`, and returns the directory there that holds the programs. */
export interface Install {
  scratch: string;
  env: NodeJS.ProcessEnv;
  onProgress: (text: string) => void;
}

export interface Archive {
  url: string;
  sha512: string;
}

const ENVTEST = `envtest-v${KUBERNETES}.1`;
/** From envtest-releases.yaml in kubernetes-sigs/controller-tools. */
const ENVTEST_SHA512: Record<string, string> = {
  'darwin-amd64':
    'd9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0',
  'darwin-arm64':
    '43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809',
  'linux-amd64':
    'c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd',
  'linux-arm64':
    'bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903',
};

export async function installFromConda(conda: string, job: Install): Promise<string> {
  job.onProgress(`Installing Kubernetes ${KUBERNETES} and etcd from conda-forge with ${basename(conda)}`);
  const prefix = join(job.scratch, 'environment');
  const packages = [`kubernetes-server=${KUBERNETES}`, `kubernetes-client=${KUBERNETES}`, 'etcd'];
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await run(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages], job);

  // These four need nothing else in the environment, most of which is kubelet, kubeadm and the like.
  const programs = join(job.scratch, 'programs');
  await mkdir(programs);
  for (const name of ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl']) {
    await rename(join(prefix, 'bin', name), join(programs, name));
  }
  return programs;
}

export async function installFromEnvtest(job: Install, archive = envtestArchive()): Promise<string> {
  const file = join(job.scratch, 'envtest.tar.gz');
  const sha512 = await download(archive.url, file, job).catch((cause: unknown) => {
    throw new Error(`Could not download ${archive.url}: ${messageOf(cause)}`, { cause });
  });
  if (sha512 !== archive.sha512) {
    throw new Error(`${archive.url} has the SHA-512 ${sha512}, but should have ${archive.sha512}.`);
  }
  job.onProgress('Unpacking Kubernetes and etcd');
  await run('tar', ['-xzf', file], job);
  return join(job.scratch, 'controller-tools', 'envtest');
}

export function envtestArchive(system: string = process.platform, arch: string = process.arch): Archive {
  const platform = `${system}-${arch === 'x64' ? 'amd64' : arch}`;
  const sha512 = ENVTEST_SHA512[platform];
  if (!sha512) throw new Error(`There is no known archive for ${platform}.`);
  const releases = 'https://github.com/kubernetes-sigs/controller-tools/releases/download';
  return { url: `${releases}/${ENVTEST}/${ENVTEST}-${platform}.tar.gz`, sha512 };
}

/** Saves a URL to a file, and returns its SHA-512. */
async function download(url: string, file: string, { env, onProgress }: Install): Promise<string> {
  const label = `Downloading Kubernetes ${KUBERNETES} and etcd`;
  onProgress(label);
  // Once bundled, a CommonJS package that is imported lazily has only its default export.
  const { EnvHttpProxyAgent, interceptors, request } = (await import('undici')).default;
  const agent = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  });
  try {
    const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 5 }));
    const reply = await request(url, { dispatcher, headersTimeout: 60_000, bodyTimeout: 60_000 });
    if (reply.statusCode !== 200) {
      await reply.body.dump();
      throw new Error(`HTTP ${reply.statusCode}`);
    }

    const hash = createHash('sha512');
    const tenth = Number(reply.headers['content-length']) / 10;
    async function* measure(chunks: AsyncIterable<Buffer>) {
      let received = 0;
      for await (const chunk of chunks) {
        hash.update(chunk);
        const before = Math.floor(received / tenth);
        const after = Math.floor((received += chunk.length) / tenth);
        if (after > before) onProgress(`${label}: ${after * 10}%`);
        yield chunk;
      }
    }
    await pipeline(reply.body, measure, createWriteStream(file));
    return hash.digest('hex');
  } finally {
    await agent.destroy();
  }
}

async function run(program: string, args: string[], { scratch, env }: Install): Promise<void> {
  const child = startChild(program, args, { cwd: scratch, env, log: join(scratch, 'install.log') });
  if ((await child.ended) !== 0) throw child.failure();
}
