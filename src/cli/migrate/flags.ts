import type { CloudFlags } from '../cloud/flags.ts';

export type CheckFlags = Omit<CloudFlags, 'namespace' | 'allNamespaces'>;

export interface RevertFlags extends Pick<CloudFlags, 'kubeconfig' | 'context' | 'allowNetworks'> {
  directory?: string;
  force?: boolean;
  /** In milliseconds. */
  timeout: number;
}

export interface ApplyFlags extends CheckFlags, RevertFlags {
  image?: string;
  install: boolean;
}
