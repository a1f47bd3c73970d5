import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

const ATTEMPTS = 5;

/**
 * Calls `listen` with a free loopback port, and again with another if someone else took it first. The ports lie below
 * the range that the kernel hands out, so that none is given away while its server is stopped.
 */
export async function onFreePort<T>(listen: (port: number) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(26_000, 30_000);
    try {
      await probe(port);
      return await listen(port);
    } catch (error) {
      if (attempt === ATTEMPTS || !String(error).includes('address already in use')) throw error;
    }
  }
}

function probe(port: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const server = createServer().on('error', reject);
    server.listen(port, '127.0.0.1', () => server.close(() => resolve()));
  });
}
