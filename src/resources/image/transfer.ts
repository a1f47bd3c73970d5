// One try at getting an image's data into Glance, in the background.
import { Readable } from 'node:stream';
import { backoff, pause } from '../../common/clock.ts';
import { Limiter } from '../../common/limiter.ts';
import { messageOf } from '../../common/log.ts';
import type { Api } from '../../openstack/api.ts';
import { CloudError, isFault } from '../../openstack/errors.ts';
import {
  images,
  importImage,
  isFilling,
  offersWebDownload,
  uploadImage,
} from '../../openstack/services/images.ts';
import type { Env } from '../env.ts';
import type { Download } from './content.ts';
import { MIB, unpack } from './unpack.ts';

export interface Transfer {
  readonly imageId: string;
  /** How many tries came before this one, since the operator started. */
  readonly retries: number;
  /** How many times data has begun to move. A source that does not answer costs no attempt. */
  attempts: number;
  running: boolean;
  progress: string;
  /** Whether Glance was sent the end of the data. */
  sentAll?: boolean;
  /** Whether the upload was broken off, and Glance has not yet been seen to drop it. */
  cutShort?: boolean;
  failure?: { message: string; final: boolean };
  cancel(): void;
}

interface Job extends Pick<Env, 'api' | 'cloud' | 'reader' | 'signal'> {
  download: Download;
  transfer: Transfer;
}

const PROGRESS_EVERY_MS = 5000;
/** For each set of credentials, so that one tenant's slow source holds up nobody else. */
const turns = () => new Limiter(2);

/** The object is run again whenever there is news. */
export function startTransfer(
  { api, cloud, reader, signal: stopping }: Env,
  imageId: string,
  download: Download,
  { attempts, previous }: { attempts: number; previous?: Transfer },
): Transfer {
  const cancelled = new AbortController();
  const cancel = () => cancelled.abort();
  const { signal } = cancelled;
  const failure = previous?.failure;
  const retries = previous ? previous.retries + 1 : 0;
  const progress = failure ? `Trying again: ${failure.message}` : 'Starting image upload';
  const transfer: Transfer = {
    imageId,
    retries,
    attempts,
    running: true,
    progress,
    failure,
    cancel,
  };

  async function run(): Promise<void> {
    stopping.addEventListener('abort', cancel);
    try {
      if (retries > 0) await pause(cloud.options.clock, backoff(retries, 500, 60_000), signal);
      await cloud.shared(turns).run('', () => attempt({ api, cloud, reader, signal, download, transfer }));
    } catch (error) {
      transfer.failure = { message: messageOf(error), final: isFault(error, 'invalid') };
    }
    stopping.removeEventListener('abort', cancel);
    transfer.running = false;
    if (signal.aborted) return;
    cloud.mirror(images).poke(imageId);
    reader.wake();
  }
  void run();
  return transfer;
}

async function attempt(job: Job): Promise<void> {
  const { api, download, signal, transfer } = job;
  signal.throwIfAborted();
  // The mirror may be behind, and a turn may have been long in coming.
  const image = await images.get(api, transfer.imageId);
  if (image?.status !== 'queued' || isFilling(image)) return;

  const opening = api.download(download.url);
  const [opened] = await Promise.allSettled([opening]);
  try {
    signal.throwIfAborted();
    // Glance may reach what we cannot, but is never asked for an address that we refuse.
    const refused = opened.status === 'rejected' && isFault(opened.reason, 'forbidden', 'invalid');
    if (!refused && transfer.attempts === 0 && (await handOver(api, transfer.imageId, download))) {
      Object.assign(transfer, { attempts: 1, failure: undefined });
      return;
    }
    await stream(job, await opening);
  } finally {
    if (opened.status === 'fulfilled') opened.value.destroy();
  }
}

/** Whether Glance has agreed to fetch the data itself. It can check nothing, and is told no password. */
async function handOver(api: Api, imageId: string, { url, hash, decompress, maxSizeMB }: Download) {
  const { username, password } = new URL(url);
  if (hash || decompress || maxSizeMB || username || password) return false;
  try {
    if (!(await offersWebDownload(api))) return false;
    await importImage(api, imageId, url);
    return true;
  } catch (error) {
    // Its refusal quotes the URL, and so goes no further.
    if (isFault(error, 'invalid', 'forbidden', 'unsupported', 'missing', 'conflict')) return false;
    throw error;
  }
}

async function stream({ api, cloud, reader, signal, download, transfer }: Job, source: Readable) {
  const { clock } = cloud.options;
  const say = (progress: string) => {
    transfer.progress = progress;
    reader.wake();
  };

  async function* counted(): AsyncGenerator<Buffer> {
    let [bytes, saidAt] = [0, clock.elapsed()];
    for await (const chunk of source as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (clock.elapsed() - saidAt >= PROGRESS_EVERY_MS) {
        saidAt = clock.elapsed();
        say(`Downloaded ${Math.floor(bytes / MIB)}MB`);
      }
      yield chunk;
    }
  }

  async function* data(): AsyncGenerator<Uint8Array> {
    for await (const chunk of unpack(counted(), download)) {
      signal.throwIfAborted();
      yield chunk;
    }
    transfer.sentAll = true;
  }

  signal.addEventListener('abort', () => source.destroy());
  Object.assign(transfer, { attempts: transfer.attempts + 1, failure: undefined });
  say('Starting image upload');
  const upload = Readable.from(data(), { objectMode: false });
  try {
    await uploadImage(api, transfer.imageId, upload);
  } catch (error) {
    const refused = error instanceof CloudError && error.details.status !== undefined;
    transfer.cutShort = !transfer.sentAll && !refused;
    throw error;
  } finally {
    upload.destroy();
  }
}
