import type { Readable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';

/** UTF-8, or UTF-16 with its BOM, as Windows PowerShell writes it. Stops at the limit. */
export async function textOf(stream: Readable, source: string, maxMiB: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer | string>) {
    chunks.push(Buffer.from(chunk));
    if ((size += chunk.length) > maxMiB * 2 ** 20)
      throw new Error(`${source}:1: larger than the limit of ${maxMiB} MiB`);
  }
  const bytes = Buffer.concat(chunks);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const [before = ''] = new TextDecoder(encoding).decode(bytes).split('\uFFFD', 1);
    throw new Error(`${source}:${before.split('\n').length}: this is not UTF-8: save the file as that`, {
      cause,
    });
  }
}

/** Tells the system's errors as `path: no such file or directory`. */
export async function withFileErrors<T>(path: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    const { errno = 0, path: culprit = path } = cause as NodeJS.ErrnoException;
    const [, problem] = getSystemErrorMap().get(errno) ?? [];
    throw problem ? new Error(`${culprit}: ${problem}`, { cause }) : cause;
  }
}
