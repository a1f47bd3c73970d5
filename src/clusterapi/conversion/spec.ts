import { isRecord, sameJson } from '../../common/json.ts';
import { recordsIn, setAt, updateAt, valueAt, without } from '../api/paths.ts';
import { distinct, inTurn, moving, only, ports, within, type Converter, type Version } from './moves.ts';

export interface SpecConversion {
  convert: Converter;
  /**
   * Puts back into a converted spec what an earlier conversion had to leave out. What was saved can be out of date, and
   * anyone who may edit the object may edit it, so only what is well formed and changes no meaning is taken.
   */
  restore: (spec: unknown, saved: unknown, to: Version) => unknown;
  /** Fields that are saved though they are not lost: `restore` tells by them whether the rest still holds. */
  alsoSaved: string[];
}

export const machineSpec: SpecConversion = {
  convert: inTurn(
    // v1beta1 takes both a name and an ID, and ignores the name.
    only('v1beta2', (spec) => (valueAt(spec, 'flavorID') === undefined ? spec : without(spec, ['flavor']))),
    moving(
      { v1beta1: 'flavorID', v1beta2: 'flavor.id' },
      { v1beta1: 'flavor', v1beta2: 'flavor.filter.name' },
    ),
    ports,
  ),
  restore(spec, saved) {
    const id = valueAt(spec, 'flavorID');
    const name = valueAt(saved, 'flavor');
    const fits = id !== undefined && id === valueAt(saved, 'flavorID') && typeof name === 'string';
    return fits ? setAt(spec, 'flavor', name) : spec;
  },
  alsoSaved: ['flavorID'],
};

const V1BETA1_RULE_LISTS = ['allNodes', 'controlPlaneNodes', 'workerNodes'].map(
  (nodes) => `managedSecurityGroups.${nodes}SecurityGroupRules`,
);

/** A rule's `remoteManagedGroups` is a set in v1beta2, where v1beta1 lets a group be named twice. */
function withoutRepeatedGroups(spec: unknown): unknown {
  return V1BETA1_RULE_LISTS.reduce(
    (result, list) => updateAt(result, `${list}.*.remoteManagedGroups`, distinct),
    spec,
  );
}

function withRepeatedGroups(spec: unknown, saved: unknown): unknown {
  const restoreRule = (list: string) => (rule: unknown) => {
    const earlier = recordsIn(valueAt(saved, list)).find(({ name }) => name === valueAt(rule, 'name'));
    const written = earlier?.remoteManagedGroups;
    return updateAt(rule, 'remoteManagedGroups', (groups) =>
      sameJson(distinct(written), groups) ? written : groups,
    );
  };
  return V1BETA1_RULE_LISTS.reduce((result, list) => updateAt(result, `${list}.*`, restoreRule(list)), spec);
}

function withEmptyApiServer(spec: unknown, saved: unknown): unknown {
  if (!sameJson(valueAt(saved, 'apiServer'), {})) return spec;
  return updateAt(spec, 'apiServer', (apiServer) => apiServer ?? {});
}

function nested(path: string, inner: SpecConversion): SpecConversion {
  return {
    convert: within(path, inner.convert),
    restore: (spec, saved, to) =>
      updateAt(spec, path, (part) => inner.restore(part, valueAt(saved, path), to)),
    alsoSaved: inner.alsoSaved.map((field) => `${path}.${field}`),
  };
}

const bastion = nested('bastion.spec', machineSpec);

export const clusterSpec: SpecConversion = {
  convert: inTurn(
    only('v1beta2', withoutRepeatedGroups),
    moving(
      { v1beta1: 'networkMTU', v1beta2: 'managedNetwork.mtu' },
      { v1beta1: 'disablePortSecurity', v1beta2: 'managedNetwork.enablePortSecurity', negated: true },
      { v1beta1: 'externalRouterIPs', v1beta2: 'managedRouter.externalIPs' },
      { v1beta1: 'routerName', v1beta2: 'managedRouter.name' },
      { v1beta1: 'disableExternalNetwork', v1beta2: 'enableExternalNetwork', negated: true },
      { v1beta1: 'apiServerPort', v1beta2: 'apiServer.port' },
      { v1beta1: 'apiServerFixedIP', v1beta2: 'apiServer.fixedIP' },
      { v1beta1: 'apiServerFloatingIP', v1beta2: 'apiServer.floatingIP' },
      { v1beta1: 'disableAPIServerFloatingIP', v1beta2: 'apiServer.enableFloatingIP', negated: true },
      { v1beta1: 'apiServerLoadBalancer', v1beta2: 'apiServer.managedLoadBalancer' },
    ),
    within(
      'managedSecurityGroups',
      moving({ v1beta1: 'allNodesSecurityGroupRules', v1beta2: 'clusterNodesSecurityGroupRules' }),
    ),
    bastion.convert,
  ),
  restore(spec, saved, to) {
    const restoreOwn = to === 'v1beta1' ? withRepeatedGroups : withEmptyApiServer;
    return bastion.restore(restoreOwn(spec, saved), saved, to);
  },
  alsoSaved: bastion.alsoSaved,
};

export const machineTemplateSpec = nested('template.spec', machineSpec);

const templatedCluster = nested('template.spec', clusterSpec);

export const clusterTemplateSpec: SpecConversion = {
  convert: inTurn(
    only('v1beta1', (spec) => without(spec, ['template.metadata'])),
    templatedCluster.convert,
  ),
  restore(spec, saved, to) {
    const metadata = valueAt(saved, 'template.metadata');
    const fits = to === 'v1beta2' && isTemplateMetadata(metadata);
    return templatedCluster.restore(
      fits ? updateAt(spec, 'template.metadata', () => metadata) : spec,
      saved,
      to,
    );
  },
  alsoSaved: templatedCluster.alsoSaved,
};

function isTemplateMetadata(value: unknown): boolean {
  const entries = isRecord(value) ? Object.entries(value) : [];
  return (
    entries.length > 0 &&
    entries.every(([key, map]) => ['labels', 'annotations'].includes(key) && isStringMap(map))
  );
}

function isStringMap(value: unknown): boolean {
  return isRecord(value) && Object.values(value).every((item) => typeof item === 'string');
}
