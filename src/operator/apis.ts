// The CRDs. This loads every schema, so the running operator never imports it.
import { clusterApis, openStackMachineTemplates } from '../clusterapi/api/index.ts';
import { pause, systemClock } from '../common/clock.ts';
import { messageOf } from '../common/log.ts';
import {
  customResourceDefinitions,
  toCrd,
  type ApiDefinition,
  type CustomResourceDefinition,
} from '../engine/crd.ts';
import type { KubeClient } from '../kube/client.ts';
import { apiVersionOf, withAnnotations } from '../kube/objects.ts';
import { applyObject, listObjects, pathOf } from '../kube/verbs.ts';
import { resourceApis } from '../resources/index.ts';
import { discover } from './discovery.ts';
import { CRD_RELEASE, OUR_CATEGORY } from './kinds.ts';
import { VERSION } from './version.ts';
import { conversionVia, DEFAULT_SERVICE, type Service } from './webhooks/registration.ts';

const PATIENCE_MS = 60_000;

/** Every API that Moorage serves. */
export function allApis(): ApiDefinition[] {
  return [...resourceApis(), ...clusterApis];
}

/** Until an operator answers for the Service, or points them at itself, writes that need conversion are refused. */
export function allCrds(service: Service = DEFAULT_SERVICE): CustomResourceDefinition[] {
  return allApis().map((api) => {
    const crd = toCrd({ ...api, categories: [...(api.categories ?? []), OUR_CATEGORY] });
    const conversion = api.versions.length > 1 ? conversionVia({ service }) : undefined;
    return withAnnotations({ ...crd, spec: { ...crd.spec, conversion } }, { [CRD_RELEASE]: VERSION });
  });
}

/** Applies the CRDs, and waits until they are served. */
export async function installApis(client: KubeClient, crds = allCrds()): Promise<void> {
  await Promise.all(crds.map((crd) => applyObject(client, customResourceDefinitions, crd)));
  const kinds = allApis()
    .map(({ kind }) => kind)
    .filter(({ kind, group }) => crds.some(({ spec }) => spec.group === group && spec.names.kind === kind));
  await persist('The CRDs are not served', async () => {
    const served = await discover(client, kinds);
    const late = kinds.find((kind) => !served.get(kind)?.includes(OUR_CATEGORY));
    if (late) throw new Error(`${late.kind} is not among the server's kinds`);
    await Promise.all(kinds.map((kind) => listObjects(client, kind, { namespace: 'default' })));
  });
}

/** The API server takes a moment to heed webhooks. This tries out a write that needs both of ours to refuse it. */
export async function untilWebhooksAnswer(client: KubeClient): Promise<void> {
  await persist('The webhooks are not in effect', () => tryWebhooks(client, 'default'));
}

/** One such try, as a dry run. It throws what went wrong. */
export async function tryWebhooks(client: KubeClient, namespace: string): Promise<void> {
  const kind = { ...openStackMachineTemplates, version: 'v1beta1' };
  const spec = { template: { spec: { providerID: 'x', flavor: 'x', image: { filter: { name: 'x' } } } } };
  const body = {
    apiVersion: apiVersionOf(kind),
    kind: kind.kind,
    metadata: { generateName: 'trial-' },
    spec,
  };
  const path = pathOf(kind, { namespace });
  const answer = await client
    .request({ method: 'POST', path, query: { dryRun: 'All' }, body })
    .then(() => 'a faulty object was admitted', messageOf);
  if (!answer.includes('spec.template.spec.providerID')) throw new Error(answer);
}

async function persist(failure: string, attempt: () => Promise<void>): Promise<void> {
  for (const deadline = systemClock.elapsed() + PATIENCE_MS; ; await pause(systemClock, 100)) {
    try {
      return await attempt();
    } catch (cause) {
      if (systemClock.elapsed() > deadline) throw new Error(`${failure}: ${messageOf(cause)}`, { cause });
    }
  }
}
