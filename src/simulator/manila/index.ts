import { z } from 'zod';
import { accepted, fail, ok, owns, type Call } from '../core/http.ts';
import { explainAsJsonSchema, omit, text, unwrap } from '../core/input.ts';
import { equalityMatcher, pageLimit } from '../core/listing.ts';
import type { Microversions, Service, World } from '../core/service.ts';
import { newId, Table } from '../core/table.ts';
import { faultBody, versionEntry, withoutProjectId } from '../core/wsgi.ts';
import { createShares, shareRoutes, shareView } from './shares.ts';

const microversions: Microversions = { header: 'x-openstack-manila-api-version', major: 2, min: 0, max: 89 };

const schema = z
  .object({
    name: text.nullable(),
    description: text.nullable(),
    neutron_net_id: text.nullable(),
    neutron_subnet_id: text.nullable(),
  })
  .partial();

interface ShareNetwork extends Required<z.infer<typeof schema>> {
  id: string;
  subnetId: string;
  project_id: string;
  created_at: string;
  updated_at: string | null;
}

/** Until 2.51 a share network had one subnet, and showed its attributes as its own. */
function view(row: ShareNetwork, version: number) {
  const { id, subnetId, neutron_net_id, neutron_subnet_id, created_at } = row;
  const unallocated = {
    network_type: null,
    segmentation_id: null,
    cidr: null,
    ip_version: null,
    gateway: null,
    mtu: null,
  };
  const subnet = { neutron_net_id, neutron_subnet_id, ...unallocated };
  return {
    id,
    ...omit(row, ['subnetId', 'neutron_net_id', 'neutron_subnet_id']),
    ...(version < 51
      ? subnet
      : {
          share_network_subnets: [
            { id: subnetId, availability_zone: null, created_at, updated_at: null, ...subnet },
          ],
        }),
    ...(version >= 63 && { status: 'active', security_service_update_support: true }),
  };
}

export function manila(world: World): Service {
  const { time, profile } = world;
  const shares = createShares();
  const networks = new Table<ShareNetwork>((id) => fail(404, `Share network ${id} could not be found.`));
  const find = ({ caller }: Call, id: string) => networks.get(id, (row) => owns(caller, row.project_id));
  const reply = (call: Call, row: ShareNetwork) => ok({ share_network: view(row, call.version) });
  const versions = ({ base }: Call) => ({ versions: [versionEntry(microversions, `${base}/v2/`)] });

  function matching(call: Call) {
    const { query, caller } = call;
    return networks
      .all()
      .filter((row) => row.project_id === caller.projectId || (caller.admin && query.has('all_tenants')))
      .filter(
        equalityMatcher(query, ['name', 'description', 'project_id', 'neutron_net_id', 'neutron_subnet_id']),
      )
      .slice(Number(query.get('offset')))
      .slice(0, pageLimit(call, profile.pageSize ?? 1000));
  }

  function save(row: ShareNetwork) {
    const { neutron_net_id, neutron_subnet_id } = row;
    if (!neutron_net_id !== !neutron_subnet_id) {
      fail(
        400,
        'When creating a new share network subnet you need to specify both neutron_net_id and neutron_subnet_id or none of them.',
      );
    }

    return networks.save(row);
  }

  return {
    microversions,
    open: {
      'GET ': (call) => ({ status: 300, body: versions(call) }),
      'GET /v2': (call) => ok(versions(call)),
    },
    routes: {
      ...shareRoutes(world, shares, find),
      'GET /v2/share-networks': (call) =>
        ok({ share_networks: matching(call).map(({ id, name }) => ({ id, name })) }),
      'GET /v2/share-networks/detail': (call) =>
        ok({ share_networks: matching(call).map((row) => view(row, call.version)) }),
      'GET /v2/share-networks/*': (call, id) => reply(call, find(call, id)),
      'POST /v2/share-networks': (call) =>
        reply(
          call,
          save({
            id: newId(),
            subnetId: newId(),
            project_id: call.caller.projectId,
            name: null,
            description: null,
            neutron_net_id: null,
            neutron_subnet_id: null,
            created_at: time.micros(),
            updated_at: null,
            ...unwrap(call.body, 'share_network', schema),
          }),
        ),
      'PUT /v2/share-networks/*': (call, id) =>
        reply(
          call,
          save({
            ...find(call, id),
            ...unwrap(call.body, 'share_network', schema),
            updated_at: time.micros(),
          }),
        ),
      'DELETE /v2/share-networks/*': (call, id) => {
        const row = find(call, id);
        const users = shares.count('network', id);
        if (users > 0) fail(409, `Can not delete share network ${id}, it has ${users} share(s).`);
        networks.delete(row);
        return accepted();
      },
    },
    canonical: withoutProjectId,
    explain: explainAsJsonSchema,
    errorBody: faultBody,
    inventory: () => ({
      share_networks: networks.all().map((row) => view(row, microversions.max)),
      shares: shares.all().map(shareView),
    }),
  };
}
