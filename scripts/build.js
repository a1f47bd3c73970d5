// Bundles the command line into dist/. Each `import()` becomes a chunk, which is loaded only if it is needed.
import { rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

// A release asks for esbuild's record of what went into the bundle.
const [outdir = 'dist', recordPath] = process.argv.slice(2);

await rm(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { moorage: 'src/cli/main.ts' },
  outdir,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.20',
  // V8 keeps each module's text in memory. Names stay, so that stack traces can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // The CommonJS packages in the bundle `require` Node's own modules.
  banner: {
    js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
  },
  metafile: recordPath !== undefined,
  logLevel: 'warning',
});
if (recordPath) await writeFile(recordPath, JSON.stringify(metafile));
