import { z } from 'zod';
import { text } from '../../engine/schema.ts';

export const metadataList = z
  .array(z.object({ name: text(0, 255).describe('The key.'), value: text(0, 255).describe('The value.') }))
  .max(64);

export function metadataOf({
  metadata = [],
}: {
  metadata?: z.output<typeof metadataList>;
}): Record<string, string> {
  return Object.fromEntries(metadata.map(({ name, value }) => [name, value]));
}
