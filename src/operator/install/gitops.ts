// How Flux and Argo CD tell healthy from progressing and from failed. Both read only what speaks of the current spec.
import { openStackFloatingIPPools } from '../../clusterapi/api/kinds.ts';
import { parentKinds } from '../../clusterapi/family/pause.ts';
import { POOL_READY } from '../../clusterapi/pool/status.ts';
import { writeYaml } from '../../common/yaml.ts';
import type { ApiDefinition } from '../../engine/crd.ts';
import { apiVersionOf } from '../../kube/objects.ts';
import { resourceKinds } from '../../resources/index.ts';

/** The condition that sums an object up, and the value of one of its fields that means all is well. */
interface Gauge {
  type: string;
  field: 'reason' | 'status';
  value: string;
}

/** Templates and identities have nothing to wait for. */
function gaugeOf({ kind: { kind } }: ApiDefinition): Gauge | undefined {
  if (resourceKinds.some((each) => each.kind === kind))
    return { type: 'Progressing', field: 'reason', value: 'Success' };
  const type = kind === openStackFloatingIPPools.kind ? POOL_READY : 'Ready';
  return parentKinds.some((each) => each.kind === kind)
    ? { type, field: 'status', value: 'True' }
    : undefined;
}

function fluxExpressions({ type, field, value }: Gauge) {
  const summary = (test: string) =>
    `has(status.conditions) && status.conditions.exists(c, c.type == '${type}' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && ${test})`;
  return {
    failed: `${summary(`c.${field} != '${value}'`)} && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')`,
    current: summary(`c.${field} == '${value}'`),
  };
}

/** Argo CD gives a script no string library unless it is told to. */
function argoScript({ type, field, value }: Gauge): string {
  return `local status = obj.status or {}
local summary
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Paused" and condition.status == "True" then
    return { status = "Suspended", message = condition.message }
  end
  if condition.type == "${type}" and condition.observedGeneration == obj.metadata.generation then
    summary = condition
  end
end
if summary == nil then
  return { status = "Progressing", message = "Waiting for the operator to look at it" }
end
if summary.${field} == "${value}" then
  return { status = "Healthy", message = summary.message }
end
for _, cause in ipairs(status.causes or {}) do
  if cause.outlook == "failed" then
    return { status = "Degraded", message = cause.message }
  end
end
return { status = "Progressing", message = summary.message }
`;
}

export function gitOpsFiles(apis: readonly ApiDefinition[]): Record<string, string> {
  const healthCheckExprs = apis.map((api) => {
    const gauge = gaugeOf(api);
    // Flux goes by group and kind, whatever the version.
    return {
      apiVersion: apiVersionOf(api.kind),
      kind: api.kind.kind,
      ...(gauge ? fluxExpressions(gauge) : { current: 'true' }),
    };
  });
  const scripts = apis.map((api) => {
    const gauge = gaugeOf(api);
    return [
      `resource.customizations.health.${api.kind.group}_${api.kind.kind}`,
      gauge ? argoScript(gauge) : 'return { status = "Healthy" }\n',
    ] as const;
  });
  return {
    'flux.yaml': writeYaml([{ spec: { healthCheckExprs } }]),
    'argocd-cm.yaml': writeYaml([
      {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'argocd-cm' },
        data: Object.fromEntries(scripts),
      },
    ]),
  };
}
