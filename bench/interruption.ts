// Ctrl-C ends the trial under way, which then clears its project. npm repeats the signal, so each one is caught.

export const INTERRUPTED = new Error('Interrupted.');

/** Rejects at the first Ctrl-C. */
export const interruption = new Promise((_, reject) => {
  process.on('SIGINT', () => reject(INTERRUPTED));
});
interruption.catch(() => console.error('\nInterrupted. Clearing up…'));
