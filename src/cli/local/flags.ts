import type { Pace } from '../../simulator/index.ts';
import type { ChangeFlags, FileFlags, StackFlags } from '../shared/flags.ts';

export interface DownFlags extends StackFlags {
  yes?: boolean;
  /** In milliseconds. */
  timeout: number;
}

export interface UpFlags extends DownFlags, FileFlags, ChangeFlags {
  exitWhenReady?: boolean;
}

export interface SimulateFlags {
  port?: number;
  pace: Pace;
  profile?: string[];
  cloudsFile?: string;
}
