import { describe, expect, test } from 'vitest';
import { sourceDigest } from '../../../src/resources/image/content.ts';
import { unpack } from '../../../src/resources/image/unpack.ts';
import { disk, hashOf, packed } from '../../support/disks.ts';

async function* inPieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function unpacked(bytes, download, pieceSize = 4096) {
  const chunks = [];
  for await (const chunk of unpack(inPieces(bytes, pieceSize), download)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

describe.each(['gz', 'xz', 'bz2'])('%s', (decompress) => {
  const file = packed[decompress];

  test.each([1, 4096])('is unpacked to the end of its last stream, from pieces of %i bytes', async (size) => {
    const twice = Buffer.concat([file, file]);
    const result = await unpacked(twice, { decompress, hash: hashOf(twice) }, size);
    expect(hashOf(result)).toEqual(hashOf(Buffer.concat([disk, disk])));
  });

  test.each([
    ['empty', Buffer.alloc(0)],
    ['cut in half', file.subarray(0, file.length / 2)],
    ['short of its last bytes', file.subarray(0, -2)],
    ['damaged', file.map((byte, at) => (at === 70 ? ~byte : byte))],
    ['something else', Buffer.from('<html>Please sign in</html>')],
  ])('is refused when it is %s', async (_, bytes) => {
    await expect(unpacked(bytes, { decompress })).rejects.toThrow(
      `cannot decompress the download as ${decompress}`,
    );
  });

  test('is not disturbed by another that begins midway', async () => {
    const chunks = [];
    let other;
    for await (const chunk of unpack(inPieces(file, 4096), { decompress })) {
      chunks.push(chunk);
      other ??= await unpacked(file, { decompress });
    }
    expect([hashOf(Buffer.concat(chunks)), hashOf(other)]).toEqual([hashOf(disk), hashOf(disk)]);
  });

  test('is hashed as it was downloaded', async () => {
    await expect(unpacked(file, { decompress, hash: hashOf(disk) })).rejects.toThrow(
      `download hash verification failed. got: ${hashOf(file).value}`,
    );
  });

  test('stops at the limit, however much more the file holds', async () => {
    const gigabytes = Buffer.concat(Array.from({ length: 5000 }, () => file));
    await expect(unpacked(gigabytes, { decompress, maxSizeMB: 3 })).rejects.toThrow('limit of 3 MiB');
    expect(await unpacked(file, { decompress, maxSizeMB: 2 })).toHaveLength(disk.length);
  });
});

test.each(['gz', 'xz'])('zeros after %s data are padding, and count in the hash', async (decompress) => {
  const padded = Buffer.concat([packed[decompress], Buffer.alloc(200_000)]);
  expect(await unpacked(padded, { decompress, hash: hashOf(padded) })).toHaveLength(disk.length);
  await expect(unpacked(padded, { decompress, hash: hashOf(packed[decompress]) })).rejects.toThrow('hash');
});

test("a source's digest tells URLs apart, and says nothing of a password", () => {
  const [plain, signedIn, other] = ['//a/x?v=1', '//me:p@ss@a/x?v=1', '//a/x?v=2'].map((url) =>
    sourceDigest({ url: `https:${url}` }),
  );
  expect(signedIn).toBe(plain);
  expect(other).not.toBe(plain);
});
