// What `up` keeps of a real cloud, so that the next `up` carries on and `down` knows what to delete.
import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import { sameJson } from '../../common/json.ts';
import { FILES } from '../../local/credentials.ts';
import { lockDirectory } from '../../local/lock.ts';
import { cloudInEnvironment } from '../../openstack/connection/user-cloud.ts';
import { DEFAULT_STACK, type StackFlags } from '../shared/flags.ts';
import { shellWord } from '../shared/terminal.ts';

const FORMAT = 1;
const PREFIX = 'cloud-';
const place = z.object({ project: z.string(), region: z.string() });
const record = z.object({ format: z.literal(FORMAT), ownerId: z.string().min(1), place });

export type Place = z.infer<typeof place>;

/** Under which owner ID `up` built, and where. */
export interface Built {
  ownerId: string;
  places: Place[];
}

export const controlPlaneIn = (directory: string): string => join(directory, 'kubernetes');

/** One stack's directory. */
export class KeptState {
  readonly cloud: string;
  readonly stack: string;
  readonly directory: string;
  readonly #file: string;
  readonly #stopRequest: string;

  constructor(cloud: string, env: NodeJS.ProcessEnv, stack = DEFAULT_STACK) {
    this.cloud = cloud;
    this.stack = stack;
    const suffix = stack === DEFAULT_STACK ? '' : `@${stack}`;
    this.directory = join(stateRoot(env), PREFIX + encodeURIComponent(cloud) + suffix);
    this.#file = join(this.directory, 'state.json');
    this.#stopRequest = join(this.directory, 'stop');
  }

  static all(env: NodeJS.ProcessEnv): KeptState[] {
    const names = existsSync(stateRoot(env)) ? readdirSync(stateRoot(env)) : [];
    return names
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => name.slice(PREFIX.length).split('@'))
      .map(([cloud = '', stack]) => new KeptState(decodeURIComponent(cloud), env, stack));
  }

  /** The one that the flags mean. Undefined if nothing at all is kept. A named stack is never meant without its name. */
  static chosen(flags: StackFlags, env: NodeJS.ProcessEnv): KeptState | undefined {
    const { osCloud = cloudInEnvironment(env), name = DEFAULT_STACK } = flags;
    const states = KeptState.all(env);
    const [only, another] = states.filter(
      ({ cloud, stack }) => stack === name && cloud === (osCloud ?? cloud),
    );
    if (states.length === 0 || (only && !another)) return only;
    throw new Error(
      `Say which of the stacks that moorage up has built: ${states.map(({ flags }) => flags).join(', ')}.`,
    );
  }

  get label(): string {
    return `${this.stack === DEFAULT_STACK ? '' : `the stack ${this.stack} in `}the cloud ${this.cloud}`;
  }

  /** What names it to a command. */
  get flags(): string {
    return `--os-cloud ${shellWord(this.cloud)}${this.stack === DEFAULT_STACK ? '' : ` --name ${this.stack}`}`;
  }

  get kubeconfig(): string {
    return join(controlPlaneIn(this.directory), FILES.kubeconfig);
  }

  get hasObjects(): boolean {
    return existsSync(join(controlPlaneIn(this.directory), 'etcd'));
  }

  /** Takes it until this process ends, or else returns the ID of the process that has it. */
  take(): number | undefined {
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    chmodSync(this.directory, 0o700);
    const lock = lockDirectory(this.directory);
    if ('holder' in lock) return lock.holder;
    rmSync(this.#stopRequest, { force: true });
    return undefined;
  }

  /** By a file and not a signal, since the holder's process ID may mean another process here. */
  askHolderToStop(): void {
    writeFileSync(this.#stopRequest, '');
  }

  get isAskedToStop(): boolean {
    return existsSync(this.#stopRequest);
  }

  /** What state.json says. Undefined if it is missing or damaged, which does not show that nothing was built. */
  read(): Built | undefined {
    let value: unknown;
    try {
      value = JSON.parse(readFileSync(this.#file, 'utf8'));
    } catch {
      return undefined;
    }
    if (z.object({ format: z.number().gt(FORMAT) }).safeParse(value).success) {
      throw new Error(`${this.#file} was written by a newer Moorage: use that one.`);
    }
    const { data } = record.safeParse(value);
    return data && { ownerId: data.ownerId, places: [data.place] };
  }

  /** Whether there is a state.json, readable or not. It is written when an operator is about to run. */
  get hasFile(): boolean {
    return existsSync(this.#file);
  }

  /** Credentials for another place could not delete what was made, and must not replace those that can. */
  mismatch(built: Built | undefined, now: Place): string | undefined {
    if (!built?.places.length || built.places.some((kept) => sameJson(kept, now))) return undefined;
    const named = ({ project, region }: Place) => `project "${project}" of region "${region}"`;
    return `${this.cloud} now leads to ${named(now)}, and moorage up built in ${built.places.map(named).join(' and ')}`;
  }

  /** Call it before any resource can carry the owner ID. */
  write(ownerId: string, builtIn: Place): void {
    const text = `${JSON.stringify({ format: FORMAT, ownerId, place: builtIn }, null, 2)}\n`;
    writeFileSync(`${this.#file}.new`, text, { mode: 0o600, flush: true });
    renameSync(`${this.#file}.new`, this.#file);
  }

  /** By way of one rename, so that an interruption leaves no half of it to be used. */
  remove(): void {
    const rubbish = join(this.directory, '..', `removed-${randomUUID()}`);
    renameSync(this.directory, rubbish);
    rmSync(rubbish, { recursive: true });
  }
}

export function stateRoot({ XDG_STATE_HOME: xdg, HOME }: NodeJS.ProcessEnv): string {
  return join(xdg && isAbsolute(xdg) ? xdg : join(HOME || homedir(), '.local', 'state'), 'moorage');
}
