// Putting a control-plane machine behind the cluster's endpoint.
import type { Context } from '../../engine/controller.ts';
import { waitFor } from '../../engine/outcome.ts';
import { hasStatus } from '../../kube/client.ts';
import { isDeleting } from '../../kube/objects.ts';
import { findExactly } from '../../openstack/searches.ts';
import { members } from '../../openstack/services/members.ts';
import { member } from '../../resources/loadbalancer/member.ts';
import { UNRECOVERABLE } from '../../resources/messages.ts';
import { floatingIpAssociation } from '../../resources/network/floating-ip-association.ts';
import { port as portKind } from '../../resources/network/port.ts';
import type { Machine } from '../api/core.ts';
import type { OpenStackMachine, OpenStackServer } from '../api/kinds.ts';
import { balancedPortsOf } from '../cluster/wishes.ts';
import { causeOf } from '../family/causes.ts';
import { applyChild, childrenOf, disown, isReleased, type Child, type Family } from '../family/children.ts';
import { openCloud } from '../family/identity.ts';
import { adoptionsPending } from '../family/inheritance.ts';
import { parentOf } from '../family/labels.ts';
import { applyAll, resyncPeriodOf } from '../family/parent.ts';
import { isAmong, removeChildren } from '../family/removal.ts';
import type { ProviderOptions } from '../options.ts';
import { portName } from '../server/parts.ts';
import {
  apiAddressChild,
  backendAddress,
  ingressOf,
  memberChild,
  memberSubnet,
  type SpecifiedCluster,
} from './plan.ts';
import { NO_POOLS, seatsLeftByCapo, seatsOf, type Seat } from './pools.ts';

export const ingressKinds = [member, floatingIpAssociation];
const ingressRoles = ingressKinds.map((kind) => ({ kind }));

export interface Setting {
  ctx: Context<OpenStackMachine>;
  options: ProviderOptions;
  family: Family;
  owner: Machine | undefined;
  cluster: SpecifiedCluster;
}

export async function ingressChildren(ctx: Context) {
  return [...(await childrenOf(ctx, member)), ...(await childrenOf(ctx, floatingIpAssociation))];
}

/** Once the server is ready. One that has vanished gives the API address up, so that another machine can have it. */
export async function applyIngress(setting: Setting, server: OpenStackServer): Promise<void> {
  const { ctx, family } = setting;
  if (server.status?.instanceState === 'DELETED')
    await removeChildren(ctx, [{ kind: floatingIpAssociation }]);
  if (!server.status?.ready) return;
  const wanted = await wantedFor(setting, server);
  await applyAll(ctx, family, wanted).catch((error: unknown) => {
    // Another machine was first to ask for the API address.
    if (!hasStatus(error, 409) || ingressOf(setting.cluster.spec) !== 'floating IP') throw error;
  });
  if (adoptionsPending(await ingressChildren(ctx)).length === 0)
    await removeChildren(ctx, ingressRoles, isAmong(wanted));
}

/**
 * A load balancer in ERROR lets no member go, and cannot itself go before the machines. Such a Member stays
 * behind, and deletes its resource once the load balancer is mended or deleted.
 */
export async function leaveIngress(ctx: Context): Promise<string[]> {
  for (const child of await childrenOf(ctx, member)) {
    if (isReleased(child) && causeOf([child])?.reason === UNRECOVERABLE) await disown(ctx, member, child);
  }
  return removeChildren(ctx, ingressRoles);
}

async function wantedFor(setting: Setting, server: OpenStackServer): Promise<Child[]> {
  const { ctx, cluster, options, owner } = setting;
  const ingress = ingressOf(cluster.spec);
  if (!ingress || !server.spec) return [];
  const existing = await childrenOf(ctx, member);
  const to = backendAddress(cluster, await portsOf(ctx, server), existing);
  const resyncPeriod = resyncPeriodOf(options);
  if (ingress === 'floating IP') {
    const loan = apiAddressChild(cluster, { to, identityRef: server.spec.identityRef, resyncPeriod });
    const lent = await ctx.get(loan.kind, loan.name);
    return lent && parentOf(lent)?.name !== ctx.self.metadata.name ? [] : [loan];
  }
  const seats = await seatsOf(setting);
  if (seats.length < balancedPortsOf(cluster.spec).length) waitFor(NO_POOLS);
  // Cluster API removes a Machine's etcd member before it deletes the OpenStackMachine, and the API server then hangs.
  // As a backup the machine gets new connections only while no other is up, which its own drain may still need.
  const backup = (owner && isDeleting(owner)) || undefined;
  return seats.map((pool) => {
    // An adopted member keeps the subnet that CAPO gave it.
    const same = existing.find(
      ({ spec: { resource } }) => resource?.address === to.ip && resource.port === pool.port,
    );
    const subnetId = same ? same.spec.resource?.subnetRef?.slice('id:'.length) : memberSubnet(cluster, to);
    return memberChild(ctx.self, cluster, { ...pool, address: to.ip, subnetId, backup }, resyncPeriod);
  });
}

function portsOf(ctx: Context, server: OpenStackServer) {
  return Promise.all((server.spec?.ports ?? []).map((_, n) => ctx.get(portKind, portName(server, n))));
}

/** Gives each member that CAPO made for this machine a child. It creates nothing in the cloud. */
export async function adoptMembers(setting: Setting): Promise<void> {
  const { ctx, cluster, family, options } = setting;
  if (ingressOf(cluster.spec) !== 'members') return;
  const { api } = await openCloud(ctx, options.clouds, cluster.spec.identityRef);
  const adoptFrom = async (pool: Seat) => {
    for (const found of await findExactly(api, members, { pool_id: pool.poolId, name: pool.name })) {
      const backend = { ...pool, address: found.address, subnetId: found.subnet_id ?? undefined };
      const child = memberChild(ctx.self, cluster, backend, resyncPeriodOf(options));
      await applyChild(ctx, family, { ...child, adopt: found.id });
    }
  };
  await Promise.all((await seatsLeftByCapo(setting)).map(adoptFrom));
}
