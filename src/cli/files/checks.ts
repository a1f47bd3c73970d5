// The mistakes that show only when objects are read together. Every manifest here has passed its schema.
import { groupBy } from '../../common/collections.ts';
import { isCidr, isWithin } from '../../common/ip.ts';
import { nearest } from '../../common/nearest.ts';
import type { Attributes } from '../../openstack/collection.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { referencesOf, specPathOf } from '../../resources/kind.ts';
import { parseLookup } from '../../resources/refs.ts';
import { resourceKindOf } from '../graph/health.ts';
import type { Manifest } from '../shared/manifests.ts';
import { errorAt, warningAt, type Finding } from './findings.ts';

/** The fields that the checks read. */
interface Specs {
  Subnet: { networkRef: string; cidr?: string; routerRef?: string };
  Port: { addresses?: { subnetRef?: string; ip?: string }[] };
  Server: { ports?: { portRef?: string }[] };
  SecurityGroup: { rules?: { direction?: string }[] };
  SecurityGroupRule: { securityGroupRef?: string; direction?: string };
  RouterInterface: { routerRef: string; subnetRef?: string };
}

type Written<K extends keyof Specs> = Manifest & { name: string; spec: Specs[K] };
type Reader = <K extends keyof Specs>(kind: K) => Written<K>[];

const byNamespace = (manifests: readonly Manifest[]) => [
  ...groupBy(manifests, ({ object }) => object.metadata.namespace ?? 'default').values(),
];

export function findingsIn(manifests: readonly Manifest[]): Finding[] {
  return byNamespace(manifests).flatMap((neighbours) => {
    const read: Reader = <K extends keyof Specs>(name: K) =>
      neighbours.flatMap((manifest) => {
        const { kind, metadata, spec } = manifest.object as ResourceObject;
        const own = kind === name ? resourceKindOf(manifest.object) : undefined;
        const fields: Attributes | undefined = own?.definition.flat ? { ...spec } : own && spec?.resource;
        return fields ? [{ ...manifest, name: metadata.name, spec: fields as Specs[K] }] : [];
      });
    return [overlaps, strayAddresses, sharedPorts, portsWithoutAddress, groupsWithoutEgress].flatMap(
      (check) => check(read),
    );
  });
}

/** Neutron lets subnets overlap, unless they are on one network or behind one router. */
function overlaps(read: Reader): Finding[] {
  const interfaces = groupBy(read('RouterInterface'), ({ spec }) => spec.subnetRef);
  const places = read('Subnet').flatMap((subnet) => {
    const { networkRef, routerRef, cidr = '' } = subnet.spec;
    const routers = [
      routerRef ?? [],
      (interfaces.get(subnet.name) ?? []).map(({ spec }) => spec.routerRef),
    ].flat();
    const all = [`on Network/${networkRef}`, ...new Set(routers.map((name) => `behind Router/${name}`))];
    return isCidr(cidr) ? all.map((place) => ({ place, subnet, cidr, start: cidr.split('/')[0] ?? '' })) : [];
  });
  return [...groupBy(places, ({ place }) => place).values()].flatMap((together) =>
    together.flatMap(({ place, subnet, cidr, start }, n) => {
      const other = together.find(
        (each, m) => m < n && (isWithin(start, each.cidr) || isWithin(each.start, cidr)),
      );
      if (!other) return [];
      return errorAt(
        subnet,
        'spec.resource.cidr',
        `${cidr} overlaps ${other.cidr} of Subnet/${other.subnet.name}, and both are ${place}`,
      );
    }),
  );
}

function strayAddresses(read: Reader): Finding[] {
  const ranges = new Map(read('Subnet').map(({ name, spec }) => [name, spec.cidr]));
  return read('Port').flatMap((port) =>
    (port.spec.addresses ?? []).flatMap(({ subnetRef = '', ip }, n) => {
      const cidr = ranges.get(subnetRef);
      if (!ip || !cidr || !isCidr(cidr) || isWithin(ip, cidr)) return [];
      return errorAt(
        port,
        `spec.resource.addresses[${n}].ip`,
        `${ip} is outside ${cidr} of Subnet/${subnetRef}`,
      );
    }),
  );
}

function portUses(read: Reader) {
  return read('Server').flatMap((server) =>
    (server.spec.ports ?? []).flatMap(({ portRef }, n) =>
      portRef ? { server, portRef, field: `spec.resource.ports[${n}].portRef` } : [],
    ),
  );
}

function sharedPorts(read: Reader): Finding[] {
  return [...groupBy(portUses(read), ({ portRef }) => portRef).values()].flatMap(([first, ...others]) =>
    others.map(({ server, portRef, field }) =>
      errorAt(
        server,
        field,
        `Port/${portRef} is on Server/${first?.server.name} already, and a port has one holder`,
      ),
    ),
  );
}

function portsWithoutAddress(read: Reader): Finding[] {
  const used = new Set(portUses(read).map(({ portRef }) => portRef));
  return read('Port')
    .filter(({ name, spec }) => used.has(name) && !spec.addresses?.length)
    .map((port) =>
      warningAt(
        port,
        'spec.resource.addresses',
        'a Server uses it, and it gets no address unless this names a subnet',
      ),
    );
}

/** Neutron's own egress rules are removed from a group that Moorage makes. */
function groupsWithoutEgress(read: Reader): Finding[] {
  const isEgress = ({ direction }: { direction?: string }) => direction === 'egress';
  const opened = new Set(
    read('SecurityGroupRule').flatMap(({ spec }) => (isEgress(spec) ? spec.securityGroupRef : [])),
  );
  return read('SecurityGroup')
    .filter(({ name, spec }) => !opened.has(name) && !spec.rules?.some(isEgress))
    .map((group) =>
      warningAt(
        group,
        'spec.resource.rules',
        'no rule has direction: egress, so a server with only this group cannot start a connection',
      ),
    );
}

/** For files that are meant to be whole. A Secret is seldom among them. */
export function referencesToNothing(manifests: readonly Manifest[], sound: ReadonlySet<Manifest>): Finding[] {
  return byNamespace(manifests).flatMap((neighbours) => {
    const byKind = [...groupBy(neighbours, ({ object }) => object.kind)];
    const names = new Map(
      byKind.map(([kind, all]) => [kind, new Set(all.map(({ object }) => object.metadata.name))]),
    );
    return neighbours.flatMap((manifest) => {
      const object = manifest.object as ResourceObject;
      const kind = sound.has(manifest) ? resourceKindOf(object) : undefined;
      if (!kind) return [];
      const base = object.spec.import ? 'spec.import.filter' : specPathOf(kind);
      return referencesOf(kind, object).flatMap(({ target, name, path }) => {
        if (target === 'Secret' || parseLookup(name) || names.get(target)?.has(name)) return [];
        const near = nearest(name, [...(names.get(target) ?? [])]);
        const hint = near ? `did you mean ${near}?` : `what the cloud already has is written name:${name}`;
        return errorAt(manifest, base + path, `the files have no ${target}/${name}; ${hint}`);
      });
    });
  });
}
