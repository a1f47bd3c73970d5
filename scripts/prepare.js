// npm runs this after `npm ci`, before `npm pack`, and in the clone when it installs from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// For a global install from git, npm leaves out the tools that the build needs.
if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--location=project', '--include=dev', '--ignore-scripts', '--no-audit'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 'ignore', 'inherit'] });
}
await import('./build.js');
