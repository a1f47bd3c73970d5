// One small disk in every form that an image can be downloaded in.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';

/** 2 MiB. */
export const disk = Buffer.from('moorage\n'.repeat(2 ** 18));

/** Node cannot write xz or bzip2. These are `yes moorage | head -c 2M`, piped through each. */
export const packed = {
  gz: gzipSync(disk),
  xz: Buffer.from(
    '/Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj//8YAXVdADab7ORiOrY1PvsKt2CTfWKY44QKYyqQncr8Y1ypUztcgK1BweKzCkYfxjFCAqnieWon/MbkidB+eyc+oa6O21wPT8jQ7F84LzFlLZWv+N1d4f3jokjhmhpsRk2YjxBNxTEan7eNMW5wnqcjX+woy4XRlZiKfiqR8id19xnABphNmP3Yr9WQD8QlU/j1kTYxBaWw7m/BcE1HDNGREaqtYB26zrEnGFxZhulmUli+6XasWeTlWwUI+cfarfz7Uit0zR5bIEL53VM9+ClkCTuAyyps37U78MS9Ll+qDz5LZkKQEw7/EJP4cXhZ+AvN/5UoRg+p/Hze+5owLlbAj4Xzg4HAZcQlU/j1kTYxBaWw7m/BcE1HDNGREaqtYB26zrEnGFxZhulmUli+6XasWeTlWwUI+cfarfz7Uit0zR5bIEL53VM9+ClkCTuAyyps37U78MS9Ll+qDz5LZkKQEw7/EJP4cXhZ+AvN/5UoRg+p/Hze+rRgru6AAOYABQAb5hEhAACcUBumivmavwABnAOAgIABU325rrHEZ/sCAAAAAARZWg==',
    'base64',
  ),
  bz2: Buffer.from(
    'QlpoOTFBWSZTWUImugkDbuLBgAAQIoKQACAAcEMAJqoaG1QhE9KEImKhCJkoQiYqEInZQhE9ShCJ8xQVkmU1mdYDwEA27jQYAAECKCkAAgAHBDACaqBpuUIRMVCETsoQidVCETPShCJrJQhE1KhCJ8xQVkmU1knE6PkAfvkQYAAECKCkAAgAHBDABSoaG5UIR6VCEZKhCMlQhGFQhHSoQjxUIRvRUIR8XckU4UJAVSTPIA==',
    'base64',
  ),
};

export function hashOf(bytes, algorithm = 'sha256') {
  return { algorithm, value: createHash(algorithm).update(bytes).digest('hex') };
}
