import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because the cases are ORC's and are not part of this repository.
export default defineConfig({
  test: { include: ['test/conformance/*.test.ts'], testTimeout: 3_600_000, hookTimeout: 180_000 },
});
