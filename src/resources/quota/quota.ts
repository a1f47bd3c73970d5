import { z } from 'zod';
import { invalidSpec } from '../../causes/index.ts';
import { refuse } from '../../engine/outcome.ts';
import { immutable, int32, rule } from '../../engine/schema.ts';
import { isFault } from '../../openstack/errors.ts';
import { projectQuotas, type ProjectQuotas } from '../../openstack/services/project-quotas.ts';
import type { Change } from '../definition.ts';
import type { Env } from '../env.ts';
import { defineRelation } from '../kind.ts';
import { ref } from '../refs.ts';
import type { Seen } from '../seen.ts';
import { SECTION_NAMES, SECTIONS, type SectionName } from './sections.ts';

type Asked = Record<string, number | undefined>;

function sectionSpec(section: SectionName, service: string) {
  const fields = Object.entries(SECTIONS[section].fields).map(
    ([field, [, about]]) =>
      [field, int32().min(-1).optional().describe(`${about}, or -1 for no limit.`)] as const,
  );
  return z
    .object(Object.fromEntries(fields))
    .optional()
    .describe(`${service}'s limits. One that is removed here goes back to the default.`);
}

/** Each limit by our name for it. */
async function amountsOf(section: SectionName, { project_id, isForeseen }: ProjectQuotas, env: Env) {
  const { limits, fields } = SECTIONS[section];
  const all = isForeseen ? [] : await env.read(limits, project_id);
  return Object.entries(fields).flatMap(([field, [name, , each]]) => {
    const found = all?.find((amount) => amount.name === name);
    return found ? [{ field, name, limit: found.limit, used: each ? undefined : found.used }] : [];
  });
}

/** A managed object asks only the services that it names, and an import all that the cloud has. */
function sectionStatus(seen: Seen<ProjectQuotas>, section: SectionName, service: string) {
  function read(found: ProjectQuotas, env: Env) {
    const asked = env.object.spec.resource;
    if (asked && !asked[section]) return undefined;
    return amountsOf(section, found, env).catch((error: unknown) => {
      if (!isFault(error, 'unsupported')) throw error;
      return undefined;
    });
  }
  return seen.list(read, `${service}'s limits.`, (amount) => ({
    name: amount.text('field', 'Its name in the spec.'),
    limit: amount.count('limit', 'The limit, or -1 for none.'),
    used: amount.count('used', 'How much of it is in use or reserved.'),
  }));
}

/** The record lists what the object has set, as `<section>.<field>`. */
const isOf = (section: SectionName) => (held: string) => held.startsWith(`${section}.`);

async function changesIn(
  section: SectionName,
  asked: Asked = {},
  found: ProjectQuotas,
  env: Env,
): Promise<Change[]> {
  const { limits } = SECTIONS[section];
  const { api, cloud, reader } = env;
  const { project_id: project } = found;
  const had = env.held('limit').filter(isOf(section));
  const named = Object.keys(asked).map((field) => `${section}.${field}`);
  if (found.isForeseen || had.length + named.length === 0) return [];

  const amounts = await amountsOf(section, found, env);
  const lacking = Object.keys(asked).find((field) => !amounts.some((amount) => amount.field === field));
  if (lacking)
    refuse(invalidSpec(`this cloud has no limit on ${lacking}`, `spec.resource.${section}.${lacking}`));
  const defaults = had.every((each) => named.includes(each)) ? {} : await limits.defaults(api, project);
  const unequal = amounts.flatMap(({ field, name, limit: actual }) => {
    const desired = asked[field] ?? (had.includes(`${section}.${field}`) ? defaults[name] : undefined);
    return desired === undefined || desired === actual
      ? []
      : [{ name, field: `${section}.${field}`, desired, actual }];
  });

  const record = (ours: string[]) =>
    env.recordHolds({ limit: [...env.held('limit').filter((each) => !isOf(section)(each)), ...ours] });
  async function apply() {
    await record([...had, ...named]);
    try {
      if (named.length === 0) await limits.reset(api, project);
      else if (unequal.length > 0)
        await limits.set(
          api,
          project,
          Object.fromEntries(unequal.map(({ name, desired }) => [name, desired])),
        );
    } catch (error) {
      // Credentials that may not set a limit could not reset it either, and the object could never be deleted.
      if (isFault(error, 'forbidden')) await record(had);
      throw error;
    } finally {
      if (unequal.length > 0) await cloud.refresh(limits, project, reader);
    }
    await record(named);
  }
  return [{ differences: unequal, apply }];
}

export const quota = defineRelation({
  kind: 'Quota',
  group: 'openstack.moorage.dev',
  description:
    "A project's quotas. Deleting it restores the defaults of each service in which it has set a limit. It takes an admin.",
  columns: [
    { name: 'Project', jsonPath: '.status.resource.projectID', description: 'The ID of the project.' },
  ],
  collection: projectQuotas,

  spec: rule(
    z.object({
      projectRef: immutable(ref('Project')).describe('The project.'),
      compute: sectionSpec('compute', 'Nova'),
      network: sectionSpec('network', 'Neutron'),
      volume: sectionSpec('volume', 'Cinder'),
      loadBalancer: sectionSpec('loadBalancer', 'Octavia'),
    }),
    SECTION_NAMES.map((section) => `has(self.${section})`).join(' || '),
    'at least one of compute, network, volume and loadBalancer must be specified',
  ),
  attributes: { project_id: 'projectRef' },

  importing: {
    filter: z.object({ projectRef: ref('Project').describe('The project whose quotas to show.') }),
    wanted: ({ projectRef }) => ({ project_id: projectRef.id }),
    id: false,
  },

  status: (seen) => ({
    projectID: seen.text('project_id', 'The project.'),
    compute: sectionStatus(seen, 'compute', 'Nova'),
    network: sectionStatus(seen, 'network', 'Neutron'),
    volume: sectionStatus(seen, 'volume', 'Cinder'),
    loadBalancer: sectionStatus(seen, 'loadBalancer', 'Octavia'),
  }),
  inheritedKey: () => undefined,

  state: {
    id: () => undefined,
  },
  changes: {
    parts: SECTION_NAMES.map((section) => ({
      from: [section],
      changes: (spec: Partial<Record<SectionName, Asked>>, found: ProjectQuotas, env: Env) =>
        changesIn(section, spec[section], found, env),
    })),
  },
  deletion: {
    async remove({ project_id }, env) {
      for (const section of SECTION_NAMES.filter((each) => env.held('limit').some(isOf(each)))) {
        await SECTIONS[section].limits.reset(env.api, project_id);
        env.cloud.poke(SECTIONS[section].limits, project_id);
      }
      return 'gone';
    },
    goesWith: { Project: 'projectID' },
  },

  commands: {
    predict: () => ({ isForeseen: true }),
  },
});
