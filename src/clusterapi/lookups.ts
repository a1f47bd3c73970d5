// From a parameter such as `{id}` or `{filter}` to the resource that it means. All reads go through the mirror.
import { awaitsObject, invalidSpec } from '../causes/index.ts';
import { unlessEmpty } from '../common/collections.ts';
import { canonicalCidr, canonicalIp } from '../common/ip.ts';
import { canonicalJson } from '../common/json.ts';
import type { Reader } from '../common/topics.ts';
import { isTrue } from '../engine/conditions.ts';
import type { Reads } from '../engine/controller.ts';
import { refuse, waitFor } from '../engine/outcome.ts';
import type { Cloud } from '../openstack/clouds.ts';
import { pluralOf, type Attributes, type Collection, type Resource } from '../openstack/collection.ts';
import { withoutMark } from '../openstack/marks.ts';
import { nearestName } from '../openstack/names.ts';
import { FOR_A_CHOICE, matches, readMatches } from '../openstack/searches.ts';
import { images, type Image } from '../openstack/services/images.ts';
import { networks, type Network } from '../openstack/services/networks.ts';
import { securityGroups, type SecurityGroup } from '../openstack/services/security-groups.ts';
import { subnets, type Subnet } from '../openstack/services/subnets.ts';
import { image } from '../resources/image/image.ts';
import type { ImageParam, NetworkParam, SecurityGroupParam, SubnetFilter, SubnetParam } from './api/kinds.ts';
import { hasFailed, problemOf } from './family/index.ts';

/** A subnet's filter has every field that the others have. An empty value does not filter. */
function attributesOf(filter: SubnetFilter = {}): Attributes {
  const all = {
    name: filter.name,
    description: filter.description,
    project_id: filter.projectID,
    tags: filter.tags,
    'tags-any': filter.tagsAny,
    'not-tags': filter.notTags,
    'not-tags-any': filter.notTagsAny,
    cidr: filter.cidr && canonicalCidr(filter.cidr),
    gateway_ip: filter.gatewayIP && canonicalIp(filter.gatewayIP),
    ip_version: filter.ipVersion,
    ipv6_address_mode: filter.ipv6AddressMode,
    ipv6_ra_mode: filter.ipv6RAMode,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

/** Every resource that has these attributes, with its mark hidden. While there is none, the mirror keeps asking. */
export async function readAll<W extends Resource>(
  cloud: Cloud,
  reader: Reader,
  collection: Collection<W>,
  wanted: Attributes,
  maxAgeMs?: number,
): Promise<W[]> {
  const ids = await readMatches(cloud, collection, wanted, reader, maxAgeMs);
  const found = await Promise.all(ids.map((id) => cloud.mirror(collection).read(id, reader)));
  return found.flatMap((resource) => (resource ? [withoutMark(resource)] : []));
}

/** At least one resource. `within` narrows an ID as well as a filter. */
async function lookUpSome<W extends Resource>(
  cloud: Cloud,
  reader: Reader,
  collection: Collection<W>,
  { id, filter }: SubnetParam,
  within: Attributes = {},
): Promise<[W, ...W[]]> {
  const { noun } = collection;
  if (id) {
    const found = await cloud.mirror(collection).read(id, reader);
    if (!found) waitFor({ code: 'NoSuchResource', noun, id });
    if (!matches(found, within))
      refuse(invalidSpec(`the ${noun} ${id} does not match ${canonicalJson(within)}`));
    return [withoutMark(found)];
  }
  const wanted = { ...attributesOf(filter), ...within };
  const [first, ...others] = await readAll(cloud, reader, collection, wanted, FOR_A_CHOICE);
  if (first) return [first, ...others];
  const sought = filter?.name;
  const near = sought && (await nearestName(cloud, reader, collection, sought));
  const article = /^[aeiou]/.test(noun) ? 'an' : 'a';
  return waitFor({
    code: 'NoMatchingResource',
    article,
    noun,
    filter: canonicalJson(wanted),
    sought,
    nearest: near === sought ? undefined : near,
  });
}

export async function lookUpOne<W extends Resource>(...query: Parameters<typeof lookUpSome<W>>): Promise<W> {
  const [, , { noun }, { filter }, within] = query;
  const found = await lookUpSome(...query);
  if (found.length === 1) return found[0];
  const wanted = canonicalJson({ ...attributesOf(filter), ...within });
  const some = found.slice(0, 5).map(({ id }) => id);
  return refuse(
    invalidSpec(
      `${found.length} ${pluralOf(noun)} match ${wanted}, and exactly one must: ${some.join(', ')}`,
    ),
  );
}

/** `external` narrows a filter. A network that is given by ID is taken at its word. */
export function lookUpNetwork(
  cloud: Cloud,
  reader: Reader,
  param: NetworkParam,
  { external = false } = {},
): Promise<Network> {
  return lookUpOne(cloud, reader, networks, param, external && !param.id ? { 'router:external': true } : {});
}

/** With a `networkId`, the subnet must be on that network. */
export function lookUpSubnet(
  cloud: Cloud,
  reader: Reader,
  param: SubnetParam,
  networkId?: string,
): Promise<Subnet> {
  return lookUpOne(cloud, reader, subnets, param, networkId ? { network_id: networkId } : {});
}

/** One subnet for each parameter, all on one network: the one given, or else that of the first. */
export async function lookUpSubnets(
  cloud: Cloud,
  reader: Reader,
  params: readonly SubnetParam[],
  networkId?: string,
): Promise<Subnet[]> {
  const [param, ...others] = params;
  if (!param) return [];
  const first = await lookUpSubnet(cloud, reader, param, networkId);
  const rest = others.map((other) => lookUpSubnet(cloud, reader, other, first.network_id));
  return [first, ...(await Promise.all(rest))];
}

/**
 * In the order given, each once. Here alone a filter may match several, and stands for them all. It stays in the
 * credentials' project unless it names another, since every project has a group called `default`.
 */
export async function lookUpSecurityGroups(
  cloud: Cloud,
  reader: Reader,
  params: readonly SecurityGroupParam[],
): Promise<SecurityGroup[]> {
  const { projectId } = await cloud.api.scope();
  const groupsOf = ({ id, filter }: SecurityGroupParam) =>
    lookUpSome(cloud, reader, securityGroups, {
      id,
      filter: { ...filter, projectID: filter?.projectID || projectId },
    });
  const found = await Promise.all(params.map(groupsOf));
  return [...new Map(found.flat().map((group) => [group.id, group])).values()];
}

export async function lookUpImage(
  cloud: Cloud,
  reads: Reads<typeof image>,
  param: ImageParam,
): Promise<Image> {
  const named = param.imageRef ? { id: await idOfImageObject(reads, param.imageRef.name) } : param;
  return lookUpOne(cloud, reads.reader, images, named);
}

async function idOfImageObject(reads: Reads<typeof image>, name: string): Promise<string> {
  const { kind } = image;
  const object = (await reads.get(image, name)) ?? waitFor(awaitsObject(kind, name, 'created'));
  if (object.status?.id && isTrue(object, 'Available')) return object.status.id;
  const problem = problemOf(object);
  if (hasFailed(problem) && !problem.retry)
    refuse({ code: 'ImageFailed', problem: problem.message, kind, name });
  return waitFor(awaitsObject(kind, name, 'ready'));
}

/** A resource as a parent's status shows it. */
export function summaryOf({ id, name, tags }: Pick<Resource, 'id' | 'name' | 'tags'>) {
  return { id, name: name ?? '', tags: unlessEmpty(tags?.toSorted()) };
}
