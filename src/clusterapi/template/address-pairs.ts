// Allowed address pairs are the one thing in a template that can change, and its workers follow without a rollout.
import { digest } from '../../common/json.ts';
import type { Index } from '../../engine/controller.ts';
import { keyOf, withAnnotations } from '../../kube/objects.ts';
import type { OpenStackMachine, OpenStackMachineSpec } from '../api/kinds.ts';

const CLONED_FROM = 'cluster.x-k8s.io/cloned-from-name';
const MACHINE_SET = 'cluster.x-k8s.io/set-name';
/** A digest of the pairs that a machine was last given, so that an edit of its own stands until they change. */
const GIVEN = 'moorage.dev/template-address-pairs';

/** The machines of MachineSets, by the template that Cluster API made them from. */
export const byTemplate: Index<OpenStackMachine> = {
  keysOf({ metadata: { namespace, labels, annotations } }) {
    const name = annotations?.[CLONED_FROM];
    return name && labels?.[MACHINE_SET] !== undefined ? [keyOf({ namespace, name })] : [];
  },
};

export function withPairsOf(
  { ports = [] }: OpenStackMachineSpec,
  machine: OpenStackMachine,
): OpenStackMachine {
  const pairs = ports.map(({ allowedAddressPairs }) => allowedAddressPairs);
  const given = digest(pairs, 16);
  const { spec, metadata } = machine;
  if (!spec?.ports || pairs.length === 0 || metadata.annotations?.[GIVEN] === given) return machine;
  const updated = spec.ports.map((port, n) =>
    n < pairs.length ? { ...port, allowedAddressPairs: pairs[n] } : port,
  );
  return { ...withAnnotations(machine, { [GIVEN]: given }), spec: { ...spec, ports: updated } };
}
