// The stack again, for OpenTofu and its OpenStack provider.
import { execFile } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { installProvider } from '../test/support/tofu.ts';
import { CLOUD_NAME } from './cloud.ts';

export async function tofuStack({ project, measure }, prefix) {
  const cwd = mkdtempSync(join(tmpdir(), 'moorage-tofu-'));
  const env = { ...installProvider(prefix, cwd), HOME: cwd, OS_CLOUD: CLOUD_NAME };
  const tofu = (...args) =>
    promisify(execFile)(join(prefix, 'bin/tofu'), [...args, '-no-color'], { cwd, env });
  try {
    copyFileSync('bench/stack.tf', join(cwd, 'stack.tf'));
    writeFileSync(join(cwd, 'clouds.yaml'), project.cloudsYaml);
    await tofu('init');
    return {
      up: await measure(() => tofu('apply', '-auto-approve')),
      // It exits 2 if it finds something to change.
      'unchanged plan': await measure(() => tofu('plan', '-detailed-exitcode')),
      down: await measure(() => tofu('destroy', '-auto-approve')),
    };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
