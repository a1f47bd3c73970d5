import { z } from 'zod';
import { digest } from '../../common/json.ts';
import { immutable, int32, text } from '../../engine/schema.ts';

/** 1 TiB, which is also where Glance stops unless it is told otherwise. */
export const MAX_SIZE_MB = 2 ** 20;

const download = z.object({
  url: text(0, 2048).meta({ format: 'uri' }).describe('The http or https URL of the data.'),
  decompress: z.enum(['xz', 'gz', 'bz2']).optional().describe('How to unpack the data on its way to Glance.'),
  hash: immutable(
    z.object({
      algorithm: z.enum(['md5', 'sha1', 'sha256', 'sha512']).describe('The hash function.'),
      value: text(1, 1024)
        .regex(/^[0-9a-f]+$/)
        .describe('The hash, in lower-case hexadecimal.'),
    }),
  )
    .optional()
    .describe('What the download must hash to, before it is unpacked.'),
  maxSizeMB: int32()
    .min(1)
    .max(MAX_SIZE_MB)
    .optional()
    .describe('The most data to accept, in MiB and after unpacking. The default is 1 TiB.'),
});

export type Download = z.output<typeof download>;

export const content = z.object({
  containerFormat: z
    .enum(['ami', 'ari', 'aki', 'bare', 'ovf', 'ova', 'docker', 'compressed'])
    .default('bare')
    .describe('What the disk is wrapped in. `bare` means nothing.'),
  diskFormat: z
    .enum(['ami', 'ari', 'aki', 'vhd', 'vhdx', 'vmdk', 'raw', 'qcow2', 'vdi', 'ploop', 'iso'])
    .describe('The format of the disk, once unpacked.'),
  download: download.describe('Where the data comes from.'),
});

/** Tells one source from another without showing the URL. A password is left out, or it could be guessed. */
export function sourceDigest({ url, hash, decompress }: Download): string {
  return digest([url.replace(/\/\/[^/?#]*@/, '//'), hash?.value, decompress], 32);
}
