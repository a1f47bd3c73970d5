// Writes the generated files. With --check it writes nothing, and fails if any is out of date.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { GENERATED_FOLDERS, generatedFiles } from '../src/operator/install/files.ts';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
const files = generatedFiles();

const stale = [...files].filter(([path, text]) => !existsSync(path) || readFileSync(path, 'utf8') !== text);
const strays = GENERATED_FOLDERS.filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .filter((path) => !files.has(path));

if (check) {
  const wrong = [...stale.map(([path]) => path), ...strays];
  for (const path of wrong) console.error(`${path} is out of date: run \`npm run generate\`.`);
  process.exitCode = wrong.length > 0 ? 1 : 0;
} else {
  for (const path of strays) rmSync(path);
  for (const [path, text] of stale) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}
