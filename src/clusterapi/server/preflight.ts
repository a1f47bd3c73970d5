// Whether a server could be built, found out without building anything.
import { awaitsObject, awaitsPart, invalidSpec } from '../../causes/index.ts';
import type { Reader } from '../../common/topics.ts';
import { Interruption, refuse, waitFor } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { flavors } from '../../openstack/services/flavors.ts';
import { computeZones } from '../../openstack/services/zones.ts';
import { referencesOf } from '../../resources/kind.ts';
import { parseLookup } from '../../resources/refs.ts';
import type { OpenStackServer, Specified } from '../api/kinds.ts';
import { resourceKindNamed } from '../family/index.ts';
import { lookUpImage, lookUpOne } from '../lookups.ts';
import type { ServerReads } from './parts.ts';
import { childrenIn, planServer, type Part } from './plan.ts';
import { isMissingPool } from './pool-address.ts';
import { resolveServer } from './resolve.ts';

/** Ends the run unless all that the spec names exists, and the image fits the flavor. Quota is not checked. */
export async function requireBuildable(
  cloud: Cloud,
  reads: ServerReads,
  server: Specified<OpenStackServer>,
): Promise<void> {
  const { availabilityZone, floatingIPPoolRef: pool, rootVolume } = server.spec;
  const { resolved, problems } = await resolveServer(cloud, reads, server);
  if (problems[0]) throw new Interruption(problems[0]);
  for (const part of childrenIn(planServer(server, resolved, { hasTrustedVif: false, tagless: true })))
    await requireTargets(cloud, reads.reader, server, part);
  if (pool && (await isMissingPool(reads, pool))) waitFor(awaitsObject(pool.kind, pool.name, 'created'));

  // An admin may name a host after the zone.
  const [zone] = availabilityZone?.split(':') ?? [];
  if (zone && !(await cloud.mirror(computeZones).read('', reads.reader))?.includes(zone))
    refuse(invalidSpec(`Nova has no availability zone ${zone}`));

  const flavor = await lookUpOne(cloud, reads.reader, flavors, { id: resolved.flavorID });
  const image = await lookUpImage(cloud, reads, { id: resolved.imageID });
  if (image.status !== 'active') waitFor(awaitsPart(`the image ${image.id}, which is ${image.status}`));
  const { min_ram: ram = 0, min_disk: disk = 0 } = image;
  // A flavor with no disk takes the size of the image.
  if (ram > flavor.ram || disk > (rootVolume?.sizeGiB || flavor.disk || disk))
    refuse(invalidSpec(`the image ${image.id} needs ${ram} MiB of memory and a disk of ${disk} GiB`));
}

/** Every resource that a child names by `id:` or `name:`. */
async function requireTargets(
  cloud: Cloud,
  reader: Reader,
  server: Specified<OpenStackServer>,
  { kind, spec }: Part,
) {
  const own = resourceKindNamed(kind.kind);
  for (const { target, name } of own ? referencesOf(own, { ...server, spec, status: undefined }) : []) {
    const [lookup, collection] = [parseLookup(name), resourceKindNamed(target)?.definition.collection];
    if (!lookup || !collection) continue;
    const param = lookup.by === 'id' ? { id: lookup.text } : { filter: { name: lookup.text } };
    await lookUpOne(cloud, reader, collection, param);
  }
}
