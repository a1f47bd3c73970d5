import type { ClusterFlags } from '../shared/flags.ts';

export interface TreeFlags extends ClusterFlags {
  output: 'text' | 'json' | 'mermaid' | 'svg';
  watch?: boolean;
}

export interface WhyFlags extends ClusterFlags {
  output: 'text' | 'json';
  /** How many lines of a console log to show. */
  console: number;
  osCloud?: string;
  allowNetworks?: string[];
}
