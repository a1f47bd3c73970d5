import type { ClusterFlags, StackFlags } from '../shared/flags.ts';

export interface TreeFlags extends ClusterFlags, StackFlags {
  output: 'text' | 'json' | 'mermaid' | 'svg';
  watch?: boolean;
}

export interface WhyFlags extends ClusterFlags, StackFlags {
  output: 'text' | 'json';
  /** How many lines of a console log to show. */
  console: number;
  allowNetworks?: string[];
}
