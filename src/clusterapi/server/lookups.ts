// The image, flavor and server group that a parameter means. Each ends the run while there is not exactly one.
import type { Reader } from '../../common/topics.ts';
import { isTrue } from '../../engine/conditions.ts';
import type { Reads } from '../../engine/controller.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { flavors, type Flavor } from '../../openstack/services/flavors.ts';
import { images, type Image } from '../../openstack/services/images.ts';
import { serverGroups, type ServerGroup } from '../../openstack/services/server-groups.ts';
import { image } from '../../resources/image/image.ts';
import { waitingFor } from '../../resources/messages.ts';
import type { FlavorParam, ImageParam, ServerGroupParam } from '../api/kinds.ts';
import { causeOf } from '../family/causes.ts';
import { lookUpOne } from '../lookups.ts';

export const DEPENDENCY_FAILED = 'DependencyFailed';

/** The controller must declare that it reads the Image kind. */
export async function lookUpImage(cloud: Cloud, reads: Reads, param: ImageParam): Promise<Image> {
  const named = param.imageRef ? { id: await idOfImageObject(reads, param.imageRef.name) } : param;
  return lookUpOne(cloud, reads.reader, images, named);
}

async function idOfImageObject(reads: Reads, name: string): Promise<string> {
  const object = (await reads.get(image, name)) ?? waitFor(waitingFor(image.kind, name, 'created'));
  if (object.status?.id && isTrue(object, 'Available')) return object.status.id;
  const cause = causeOf([object]);
  if (cause?.terminal) refuse(DEPENDENCY_FAILED, cause.message);
  return waitFor(waitingFor(image.kind, name, 'ready'));
}

export function lookUpFlavor(cloud: Cloud, reader: Reader, param: FlavorParam): Promise<Flavor> {
  return lookUpOne(cloud, reader, flavors, param);
}

export function lookUpServerGroup(
  cloud: Cloud,
  reader: Reader,
  param: ServerGroupParam,
): Promise<ServerGroup> {
  return lookUpOne(cloud, reader, serverGroups, param);
}
