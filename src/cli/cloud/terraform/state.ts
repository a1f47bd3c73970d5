// A Terraform or OpenTofu state. It is full of secrets, so only addresses and IDs are taken from it, and no error quotes it.
import { createReadStream } from 'node:fs';
import { z } from 'zod';
import { isRecord } from '../../../common/json.ts';
import { textOf, withFileErrors } from '../../shared/text-files.ts';
import { COUNTERPARTS, type Counterpart } from './types.ts';

const MAX_MIB = 64;
const PREFIX = 'openstack_';

const instance = z.object({
  index_key: z.union([z.string(), z.number()]).optional(),
  deposed: z.string().optional(),
  attributes: z.record(z.string(), z.unknown()).default({}),
});
const resource = z.object({
  module: z.string().optional(),
  mode: z.string(),
  type: z.string(),
  name: z.string(),
  instances: z.array(instance),
});
const state = z.object({ version: z.literal(4), resources: z.array(resource).default([]) });

export interface Instance {
  /** As in `module.app["a"].openstack_compute_instance_v2.web[0]`. */
  address: string;
  /** The address without keys, as a `removed` block takes it. */
  block: string;
  /** What its object is named after. */
  title: string;
  counterpart: Counterpart | undefined;
  /** Its resource's ID, or for a part that of the whole. */
  id: string | undefined;
  region: string;
  /** Whether it, or a predecessor at its address, has yet to be destroyed. */
  isDeposed: boolean;
}

export async function readState(path: string): Promise<Instance[]> {
  const source = path === '-' ? '<stdin>' : path;
  const text = await withFileErrors(path, () =>
    textOf(path === '-' ? process.stdin : createReadStream(path), source, MAX_MIB),
  );
  const value = parsed(text);
  const { data } = state.safeParse(value);
  if (!data)
    throw new Error(
      `${source}: ${whatItIs(value)}. Give what \`tofu state pull\` or \`terraform state pull\` prints.`,
    );
  const own = data.resources.filter(({ mode, type }) => mode === 'managed' && type.startsWith(PREFIX));
  return own.flatMap(({ module, type, name, instances }) =>
    instances.map(({ index_key: key, attributes }) => {
      const counterpart = COUNTERPARTS[type.slice(PREFIX.length)];
      const id = attributes[counterpart?.of ?? 'id'];
      const whole = [module, type, name].filter(Boolean).join('.');
      return {
        address: key === undefined ? whole : `${whole}[${JSON.stringify(key)}]`,
        block: whole.replace(/\[("(\\.|[^"\\])*"|\d+)\]/g, ''),
        title: [module?.replace(/(^|\.)module\./g, ' '), name, key].join(' '),
        counterpart,
        id: typeof id === 'string' ? id : undefined,
        region: typeof attributes.region === 'string' ? attributes.region : '',
        isDeposed: instances.some((each) => each.index_key === key && each.deposed !== undefined),
      };
    }),
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function whatItIs(value: unknown): string {
  if (!isRecord(value)) return 'it is not a JSON object';
  if ('encrypted_data' in value) return 'the state is encrypted';
  if ('format_version' in value) return 'it is the output of `show -json`';
  if ('backend' in value) return 'it only says which backend has the state';
  return 'it is not a state of format 4';
}
