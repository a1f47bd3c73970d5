import type { ChangeFlags, ClusterFlags, FileFlags } from '../shared/flags.ts';

export interface CloudFlags extends ClusterFlags {
  osCloud?: string;
  ownerId?: string;
  allowNetworks?: string[];
  output?: 'text' | 'json';
}

export type PlanFlags = CloudFlags & FileFlags & ChangeFlags;

export interface ImportFlags {
  osCloud?: string;
  fromState?: string;
  removedTo?: string;
  secret: string;
  cloudName?: string;
  namespace?: string;
  adopt?: boolean;
  kind?: string[];
  output?: 'yaml' | 'json';
}
