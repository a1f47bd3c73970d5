import { z } from 'zod';
import { fail, ok, owns, type Call, type Caller, type Routes } from '../core/http.ts';
import { flag, integer, unwrap, uuid } from '../core/input.ts';
import { collection, described } from './collection.ts';
import { invalidInput, owners, revise, type Store, type Subport, type Trunk } from './store.ts';

const subportsSchema = z.array(
  z.strictObject({
    port_id: uuid,
    segmentation_type: z.string().optional(),
    segmentation_id: integer(0).optional(),
  }),
);
const changes = z.object({ ...described, admin_state_up: flag }).partial();

const isTrunked = ({ trunks }: Store, portId: string) =>
  trunks.count('port_id', portId) + trunks.count('subport', portId) > 0;

/** The trunk's subports with these added. */
function withSubports(store: Store, trunk: Trunk, requests: z.infer<typeof subportsSchema>, caller: Caller) {
  const all = [...trunk.sub_ports];
  for (const { port_id, segmentation_type, segmentation_id } of requests) {
    const port = store.ports.get(port_id, (row) => owns(caller, row.project_id));
    if (port_id === trunk.port_id)
      fail(
        409,
        `Port ${port_id} is currently in use and is not eligible for use as a parent port.`,
        'ParentPortInUse',
      );
    if (isTrunked(store, port_id) || all.some((other) => other.port_id === port_id))
      fail(409, `Port ${port_id} is in use by another trunk.`, 'TrunkPortInUse');
    if (port.device_id) {
      fail(
        409,
        `Unable to complete operation on port ${port_id} for network ${port.network_id}. Port already has an attached device ${port.device_id}.`,
        'PortInUse',
      );
    }
    if (segmentation_type === undefined)
      return invalidInput(
        'Invalid subport details: missing segmentation information. Must specify both segmentation_id and segmentation_type',
      );
    if (segmentation_type !== 'vlan') invalidInput(`Unknown segmentation_type '${segmentation_type}'`);
    if (!segmentation_id || segmentation_id > 4094)
      return invalidInput(`Segmentation ID '${segmentation_id}' is not in the valid range`);
    if (all.some((other) => other.segmentation_id === segmentation_id)) {
      fail(
        409,
        `segmentation_type vlan and segmentation_id ${segmentation_id} already in use on trunk ${trunk.id}.`,
        'DuplicateSubPort',
      );
    }
    all.push({ port_id, segmentation_type, segmentation_id });
  }
  return all;
}

function requireEnabled({ id, admin_state_up }: Trunk) {
  if (!admin_state_up) fail(409, `Trunk ${id} is currently disabled.`, 'TrunkDisabled');
}

function claim(store: Store, subports: Subport[], device_owner: string) {
  for (const { port_id } of subports) revise(store, store.ports, store.ports.get(port_id), { device_owner });
}

export const trunks = (store: Store) =>
  collection({
    singular: 'trunk',
    table: store.trunks,
    creation: changes.extend({ port_id: uuid, sub_ports: subportsSchema.default([]) }),
    changes,
    readOnly: ['status'],
    create(input, base, caller) {
      const { id } = store.ports.get(input.port_id, (port) => owns(caller, port.project_id));
      if (isTrunked(store, id))
        fail(
          409,
          `Port ${id} is currently in use and is not eligible for use as a parent port.`,
          'ParentPortInUse',
        );
      const trunk: Trunk = {
        ...base,
        name: '',
        admin_state_up: true,
        status: 'ACTIVE',
        ...input,
        sub_ports: [],
      };
      trunk.sub_ports = withSubports(store, trunk, input.sub_ports, caller);
      claim(store, trunk.sub_ports, owners.subport);
      return store.trunks.save(trunk);
    },
    update: (_, input) => input,
    remove(trunk) {
      requireEnabled(trunk);
      claim(store, trunk.sub_ports, '');
    },
  });

export function trunkActions(store: Store): Routes {
  const find = ({ caller }: Call, id: string) =>
    store.trunks.get(id, (trunk) => owns(caller, trunk.project_id));

  const onSubports =
    (change: (trunk: Trunk, given: z.infer<typeof subportsSchema>, caller: Caller) => Subport[]) =>
    (call: Call, id: string) => {
      const trunk = find(call, id);
      requireEnabled(trunk);
      const sub_ports = change(trunk, unwrap(call.body, 'sub_ports', subportsSchema), call.caller);
      claim(
        store,
        trunk.sub_ports.filter((old) => !sub_ports.includes(old)),
        '',
      );
      claim(
        store,
        sub_ports.filter((added) => !trunk.sub_ports.includes(added)),
        owners.subport,
      );
      store.time.after(
        'moment',
        () => store.trunks.holds(trunk) && revise(store, store.trunks, trunk, { status: 'ACTIVE' }),
      );
      return ok(revise(store, store.trunks, trunk, { sub_ports, status: 'DOWN' }));
    };

  return {
    'GET /v2.0/trunks/*/get_subports': (call, id) => ok({ sub_ports: find(call, id).sub_ports }),
    'PUT /v2.0/trunks/*/add_subports': onSubports((trunk, given, caller) =>
      withSubports(store, trunk, given, caller),
    ),
    'PUT /v2.0/trunks/*/remove_subports': onSubports((trunk, given) =>
      given.reduce(
        (left, { port_id }) =>
          left.some((subport) => subport.port_id === port_id)
            ? left.filter((subport) => subport.port_id !== port_id)
            : fail(404, `Port ${port_id} is not a subport of trunk ${trunk.id}.`, 'SubPortNotFound'),
        trunk.sub_ports,
      ),
    ),
  };
}
