import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '../../common/log.ts';
import { profiles, startSimulator, type ProfileName } from '../../simulator/index.ts';
import { runUntilInterrupted } from '../shared/lifetime.ts';
import { shellWord } from '../shared/terminal.ts';
import { Display } from './display.ts';
import type { SimulateFlags } from './flags.ts';

export function simulate({ port, pace, profile = [], cloudsFile }: SimulateFlags): Promise<never> {
  return runUntilInterrupted({ staysUp: true }, async ({ signal }) => {
    const simulator = await startSimulator({ port, pace, profile: profile.map(knownProfile) });
    const folder = cloudsFile === undefined ? mkdtempSync(join(tmpdir(), 'moorage-')) : undefined;
    const file = resolve(folder ?? '', cloudsFile ?? 'clouds.yaml');
    try {
      // A clouds.yaml that is already there may hold the only copy of a real password.
      writeFileSync(file, simulator.cloudsYaml, { flag: 'wx', mode: 0o600 });
    } catch (cause) {
      throw new Error(`--clouds-file must name a new file: ${messageOf(cause)}`, { cause });
    }
    process.on('exit', () => rmSync(folder ?? file, { recursive: true, force: true }));

    const display = new Display(signal);
    display.say(`A simulated OpenStack is at ${simulator.url}. For its clients, in another terminal:`);
    display.command(`export OS_CLIENT_CONFIG_FILE=${shellWord(file)} OS_CLOUD=openstack`);
    display.say('Ctrl-C stops it, and nothing is kept.');
    // Nobody reads the log of requests here, and it would grow for ever.
    setInterval(() => simulator.requests.splice(0), 10_000);
    return new Promise(() => {});
  });
}

function knownProfile(name: string): ProfileName {
  if (Object.hasOwn(profiles, name)) return name as ProfileName;
  throw new Error(`There is no profile "${name}". There are: ${Object.keys(profiles).join(', ')}.`);
}
