declare module 'unbzip2-stream/lib/bit_iterator.js' {
  export interface Bits {
    readonly bytesRead: number;
  }
  export default function bitIterator(next: () => Uint8Array): Bits;
}
declare module 'unbzip2-stream/lib/bzip2.js' {
  type Bits = import('unbzip2-stream/lib/bit_iterator.js').Bits;
  const bzip2: {
    /** The size of the stream's blocks, in units of 100,000 bytes. */
    header(bits: Bits): number;
    /** Decodes one block. Returns the checksum so far, or null at the end of the stream. */
    decompress(
      bits: Bits,
      write: (byte: number) => void,
      work: Int32Array,
      size: number,
      checksum: number,
    ): number | null;
  };
  export default bzip2;
}
