import type { Controller } from '../engine/controller.ts';
import { clusterController } from './cluster/controller.ts';
import { machineController } from './machine/controller.ts';
import type { ProviderOptions } from './options.ts';
import { serverController } from './server/controller.ts';

const providers: ((options: ProviderOptions) => Controller)[] = [
  clusterController,
  machineController,
  serverController,
];

export function providerControllers(options: ProviderOptions): Controller[] {
  return providers.map((controllerWith) => controllerWith(options));
}
