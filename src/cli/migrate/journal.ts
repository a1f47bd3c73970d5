// The copy that a switch keeps, and the steps that it has finished. It holds no Secret's data.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { lockDirectory } from '../../local/lock.ts';
import { clusterId } from '../../operator/owner.ts';
import { stateRoot } from '../local/state.ts';
import type { Crd } from './crds.ts';
import type { Deployment, Operator } from './peers.ts';
import type { Settings } from './settings.ts';

/** What the way back needs. */
export interface Peers {
  crds: Crd[];
  webhooks: KubeObject[];
  deployments: Deployment[];
  leaders: Operator[];
  /** By UID, of the objects and the Secrets. */
  finalizers: Record<string, string[]>;
  settings: Settings;
}

interface Files {
  peers: Peers;
  /** Lists, which kubectl reads too. */
  'before-apply': { apiVersion: 'v1'; kind: 'List'; items: KubeObject[] };
  'before-revert': Files['before-apply'];
}

const FORMAT = 1;
const record = z.object({
  format: z.literal(FORMAT),
  cluster: z.string(),
  direction: z.enum(['apply', 'revert']),
  finished: z.array(z.string()),
  isComplete: z.boolean(),
});

export type Direction = z.infer<typeof record>['direction'];

export class Journal {
  readonly directory: string;
  readonly #cluster: string;
  #record: z.infer<typeof record> | undefined;

  private constructor(directory: string, cluster: string) {
    this.directory = directory;
    this.#cluster = cluster;
    if (existsSync(this.#pathOf('journal')))
      this.#record = this.#parse('journal', (value) => record.parse(value));
    if (this.#record && this.#record.cluster !== cluster) {
      throw new Error(`${directory} is the copy of another cluster. Is this the right context?`);
    }
  }

  /** Lends `use` the journal of this cluster, which no other process has meanwhile. */
  static async with<T>(
    client: KubeClient,
    { directory: given, env }: { directory: string | undefined; env: NodeJS.ProcessEnv },
    use: (journal: Journal) => Promise<T>,
  ): Promise<T> {
    const cluster = await clusterId(client);
    const directory = resolve(given ?? join(stateRoot(env), `migration-${cluster}`));
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const lock = lockDirectory(directory);
    if ('holder' in lock) throw new Error(`Process ${lock.holder} is already running moorage migrate.`);
    try {
      return await use(new Journal(directory, cluster));
    } finally {
      lock.release();
    }
  }

  /** The way that was last begun. */
  get direction(): Direction | undefined {
    return this.#record?.direction;
  }

  get isComplete(): boolean {
    return this.#record?.isComplete ?? false;
  }

  /** Call it once the copy is saved. */
  begin(direction: Direction): void {
    this.#record = { format: FORMAT, cluster: this.#cluster, direction, finished: [], isComplete: false };
    this.#write('journal', this.#record);
  }

  /** Skips a step that has been finished. One that was interrupted runs again from its start. */
  async step(name: string, run: () => Promise<void>): Promise<void> {
    if (!this.#record || this.#record.finished.includes(name)) return;
    await run();
    this.#record.finished.push(name);
    this.#write('journal', this.#record);
  }

  complete(): void {
    if (this.#record) this.#write('journal', Object.assign(this.#record, { isComplete: true }));
  }

  save<Name extends keyof Files>(name: Name, content: Files[Name]): void {
    this.#write(name, content);
  }

  read<Name extends keyof Files>(name: Name): Files[Name] {
    return this.#parse(name, (value) => value as Files[Name]);
  }

  #pathOf(name: string): string {
    return join(this.directory, `${name}.json`);
  }

  #parse<T>(name: string, check: (value: unknown) => T): T {
    try {
      return check(JSON.parse(readFileSync(this.#pathOf(name), 'utf8')));
    } catch (cause) {
      throw new Error(`${this.#pathOf(name)} is missing, damaged or from a newer Moorage: restore it.`, {
        cause,
      });
    }
  }

  #write(name: string, content: unknown): void {
    const path = this.#pathOf(name);
    writeFileSync(`${path}.new`, `${JSON.stringify(content)}\n`, { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  }
}

export const listOf = (items: KubeObject[]): Files['before-apply'] => ({
  apiVersion: 'v1',
  kind: 'List',
  items,
});
