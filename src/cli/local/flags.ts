import type { Pace } from '../../simulator/index.ts';
import type { FileFlags } from '../shared/flags.ts';

export interface DownFlags {
  osCloud?: string;
  /** In milliseconds. */
  timeout: number;
}

export interface UpFlags extends DownFlags, FileFlags {
  exitWhenReady?: boolean;
}

export interface SimulateFlags {
  port?: number;
  pace: Pace;
  profile?: string[];
  cloudsFile?: string;
}
