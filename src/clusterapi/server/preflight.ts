// Whether a server could be built, found out without building anything.
import type { Reads } from '../../engine/controller.ts';
import { Interruption, refuse, waitFor } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { computeZones } from '../../openstack/services/zones.ts';
import { resourceKinds } from '../../resources/index.ts';
import { referencesOf } from '../../resources/kind.ts';
import { INVALID, waitingFor } from '../../resources/messages.ts';
import { parseLookup } from '../../resources/refs.ts';
import { lookUpOne } from '../lookups.ts';
import { lookUpFlavor, lookUpImage } from './lookups.ts';
import { childrenIn, planServer, type Part, type SpecifiedServer } from './plan.ts';
import { isMissingPool } from './pool-address.ts';
import { resolveServer } from './resolve.ts';

/** Ends the run unless all that the spec names exists, and the image fits the flavor. Quota is not checked. */
export async function requireBuildable(cloud: Cloud, reads: Reads, server: SpecifiedServer): Promise<void> {
  const { availabilityZone, floatingIPPoolRef: pool, rootVolume } = server.spec;
  const { resolved, problems } = await resolveServer(cloud, reads, server);
  if (problems[0]) throw new Interruption(problems[0]);
  for (const part of childrenIn(planServer(server, resolved, { hasTrustedVif: false, tagless: true })))
    await requireTargets(cloud, reads, server, part);
  if (pool && (await isMissingPool(reads, pool))) waitFor(waitingFor(pool.kind, pool.name, 'created'));

  // An admin may name a host after the zone.
  const [zone] = availabilityZone?.split(':') ?? [];
  if (zone && !(await cloud.mirror(computeZones).read('', reads.reader))?.includes(zone))
    refuse(INVALID, `Nova has no availability zone ${zone}`);

  const flavor = await lookUpFlavor(cloud, reads.reader, { id: resolved.flavorID });
  const image = await lookUpImage(cloud, reads, { id: resolved.imageID });
  if (image.status !== 'active') waitFor(`Waiting for the image ${image.id}, which is ${image.status}`);
  const { min_ram: ram = 0, min_disk: disk = 0 } = image;
  // A flavor with no disk takes the size of the image.
  if (ram > flavor.ram || disk > (rootVolume?.sizeGiB || flavor.disk || disk))
    refuse(INVALID, `the image ${image.id} needs ${ram} MiB of memory and a disk of ${disk} GiB`);
}

/** Every resource that a child names by `id:` or `name:`. */
async function requireTargets(
  cloud: Cloud,
  { reader }: Reads,
  server: SpecifiedServer,
  { kind, spec }: Part,
) {
  const kindNamed = (name: string) => resourceKinds.find((each) => each.kind === name);
  const own = kindNamed(kind.kind);
  for (const { target, name } of own ? referencesOf(own, { ...server, spec, status: undefined }) : []) {
    const [lookup, collection] = [parseLookup(name), kindNamed(target)?.definition.collection];
    if (!lookup || !collection) continue;
    const param = lookup.by === 'id' ? { id: lookup.text } : { filter: { name: lookup.text } };
    await lookUpOne(cloud, reader, collection, param);
  }
}
