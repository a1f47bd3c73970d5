import type { Controller } from '../engine/controller.ts';
import type { ApiDefinition } from '../engine/crd.ts';
import { apiOf } from './api.ts';
import { computeKinds } from './compute/index.ts';
import { dnsKinds } from './dns/index.ts';
import { guardControllers } from './guards.ts';
import { identityKinds } from './identity/index.ts';
import { imageKinds } from './image/index.ts';
import { keymanagerKinds } from './keymanager/index.ts';
import type { ResourceKind } from './kind.ts';
import { lifecycleController } from './lifecycle/controller.ts';
import { withOutput } from './lifecycle/output.ts';
import type { LifecycleOptions } from './lifecycle/run.ts';
import { loadbalancerKinds } from './loadbalancer/index.ts';
import { networkKinds } from './network/index.ts';
import { objectStoreKinds } from './object-store/index.ts';
import { quotaKinds } from './quota/index.ts';
import { shareKinds } from './share/index.ts';
import { volumeKinds } from './volume/index.ts';

export const resourceKinds: readonly ResourceKind[] = [
  ...networkKinds,
  ...computeKinds,
  ...imageKinds,
  ...volumeKinds,
  ...identityKinds,
  ...keymanagerKinds,
  ...loadbalancerKinds,
  ...shareKinds,
  ...quotaKinds,
  ...dnsKinds,
  ...objectStoreKinds,
];

export function resourceApis(): ApiDefinition[] {
  return resourceKinds.map(apiOf);
}

export function resourceControllers(options: Omit<LifecycleOptions, 'kinds'>): Controller[] {
  return [
    ...resourceKinds.map((kind) =>
      withOutput(kind, lifecycleController(kind, { ...options, kinds: resourceKinds })),
    ),
    ...guardControllers(resourceKinds),
  ];
}
