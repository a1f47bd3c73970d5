import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because these need helm and promtool on PATH.
export default defineConfig({
  test: { include: ['test/deploy/*.test.ts'], testTimeout: 180_000, hookTimeout: 180_000 },
});
