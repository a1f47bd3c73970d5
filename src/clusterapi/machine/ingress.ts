// Putting a control-plane machine behind the cluster's endpoint.
import type { Context } from '../../engine/controller.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { hasStatus } from '../../kube/client.ts';
import { markOf } from '../../openstack/marks.ts';
import { findExactly } from '../../openstack/searches.ts';
import { members } from '../../openstack/services/members.ts';
import { member } from '../../resources/loadbalancer/member.ts';
import { INVALID } from '../../resources/messages.ts';
import { floatingIpAssociation } from '../../resources/network/floating-ip-association.ts';
import { port as portKind } from '../../resources/network/port.ts';
import type { OpenStackMachine, OpenStackServer } from '../api/kinds.ts';
import { balancedPortsOf } from '../cluster/wishes.ts';
import { applyChild, childrenOf, pruneChildren, type Child, type Family } from '../family/children.ts';
import { openCloud } from '../family/identity.ts';
import { parentOf } from '../family/labels.ts';
import type { ProviderOptions } from '../options.ts';
import { adoptionsPending } from '../server/inheritance.ts';
import { applyAll, resyncPeriodOf } from '../server/parent.ts';
import { addressesOn, portName, type PortAddress } from '../server/parts.ts';
import { apiAddressChild, ingressOf, memberChild, memberSubnet, type SpecifiedCluster } from './plan.ts';
import { NO_POOLS, seatsOf, type Seat } from './pools.ts';

export const ingressKinds = [member, floatingIpAssociation];

export interface Setting {
  ctx: Context<OpenStackMachine>;
  options: ProviderOptions;
  family: Family;
  cluster: SpecifiedCluster;
}

export async function ingressChildren(ctx: Context) {
  return [...(await childrenOf(ctx, member)), ...(await childrenOf(ctx, floatingIpAssociation))];
}

/** Once the server is ready. One that has vanished gives the API address up, so that another machine can have it. */
export async function applyIngress(setting: Setting, server: OpenStackServer): Promise<void> {
  const { ctx, family } = setting;
  if (server.status?.instanceState === 'DELETED') await pruneChildren(ctx, [floatingIpAssociation]);
  if (!server.status?.ready) return;
  const wanted = await wantedFor(setting, server);
  await applyAll(ctx, family, wanted).catch((error: unknown) => {
    // Another machine was first to ask for the API address.
    if (!hasStatus(error, 409) || ingressOf(setting.cluster.spec) !== 'floating IP') throw error;
  });
  if (adoptionsPending(await ingressChildren(ctx)).length === 0)
    await pruneChildren(ctx, ingressKinds, wanted);
}

async function wantedFor(setting: Setting, server: OpenStackServer): Promise<Child[]> {
  const { ctx, cluster, options } = setting;
  const ingress = ingressOf(cluster.spec);
  if (!ingress || !server.spec) return [];
  const to = await addressOnClusterNetwork(setting, server);
  const resyncPeriod = resyncPeriodOf(options);
  if (ingress === 'floating IP') {
    const loan = apiAddressChild(cluster, { to, identityRef: server.spec.identityRef, resyncPeriod });
    const existing = await ctx.get(loan.kind, loan.name);
    return existing && parentOf(existing)?.name !== ctx.self.metadata.name ? [] : [loan];
  }
  const existing = await childrenOf(ctx, member);
  const seats = await seatsOf(setting);
  if (seats.length < balancedPortsOf(cluster.spec).length) waitFor(NO_POOLS);
  return seats.map((pool) => {
    // An adopted member keeps the subnet that CAPO gave it.
    const same = existing.find(
      ({ spec: { resource } }) => resource?.address === to.ip && resource.port === pool.port,
    );
    const subnetId = same ? same.spec.resource?.subnetRef?.slice('id:'.length) : memberSubnet(cluster, to);
    return memberChild(ctx.self, cluster, { ...pool, address: to.ip, subnetId }, resyncPeriod);
  });
}

async function addressOnClusterNetwork(
  { ctx, cluster }: Setting,
  server: OpenStackServer,
): Promise<PortAddress> {
  const network = cluster.status?.network?.id ?? waitFor("Waiting for the cluster's network");
  const ports = await Promise.all(
    (server.spec?.ports ?? []).map((_, n) => ctx.get(portKind, portName(server, n))),
  );
  const found = addressesOn(ports).find(({ networkId }) => networkId === network);
  if (!found && ports.some((port) => !port?.status?.resource)) waitFor("Waiting for the machine's ports");
  return found ?? refuse(INVALID, `the machine has no address on the cluster's network ${network}`);
}

/** Gives each member that CAPO made for this machine a child. It creates nothing in the cloud. */
export async function adoptMembers(setting: Setting): Promise<void> {
  const { ctx, cluster, family, options } = setting;
  if (ingressOf(cluster.spec) !== 'members') return;
  const { api } = await openCloud(ctx, options.clouds, cluster.spec.identityRef);
  const adoptFrom = async (pool: Seat) => {
    for (const found of await findExactly(api, members, { pool_id: pool.poolId, name: pool.name })) {
      if (markOf(found)) continue;
      const backend = { ...pool, address: found.address, subnetId: found.subnet_id ?? undefined };
      const child = memberChild(ctx.self, cluster, backend, resyncPeriodOf(options));
      await applyChild(ctx, family, { ...child, adopt: found.id });
    }
  };
  await Promise.all((await seatsOf(setting)).map(adoptFrom));
}
