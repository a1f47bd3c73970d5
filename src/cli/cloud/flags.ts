import type { ClusterFlags, FileFlags } from '../shared/flags.ts';

export interface CloudFlags extends ClusterFlags {
  osCloud?: string;
  ownerId?: string;
  allowNetworks?: string[];
  output?: 'text' | 'json';
}

export type PlanFlags = CloudFlags & FileFlags;

export interface ImportFlags {
  osCloud: string;
  secret: string;
  cloudName?: string;
  namespace?: string;
  adopt?: boolean;
  kind?: string[];
  output?: 'yaml' | 'json';
}
