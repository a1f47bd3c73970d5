type Write = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that the lower layers use. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
  child(fields: Record<string, unknown>): Log;
}

export const silentLog: Log = { debug() {}, info() {}, warn() {}, error() {}, child: () => silentLog };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
