import type { Microversion } from '../api.ts';

/** The newest that we understand. An older cloud is spoken to in its own newest. */
export const NOVA: Microversion = { want: '2.79' };

/** For a request that uses something which older clouds lack. */
export function novaWith(version: string, feature: string): Microversion {
  const want = Number(version.slice(2)) > Number(NOVA.want.slice(2)) ? version : NOVA.want;
  return { want, need: { version, for: feature } };
}
