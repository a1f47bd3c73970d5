import type { Controller } from '../engine/controller.ts';
import { clusterController } from './cluster/controller.ts';
import { secretCopyController } from './family/secret-copies.ts';
import { machineController } from './machine/controller.ts';
import type { ProviderOptions } from './options.ts';
import { claimController } from './pool/claims.ts';
import { poolController } from './pool/controller.ts';
import { serverController } from './server/controller.ts';
import { strayAddressController, strayClaimController } from './strays.ts';
import { templateController } from './template/controller.ts';

const providers: ((options: ProviderOptions) => Controller)[] = [
  clusterController,
  machineController,
  serverController,
  templateController,
  poolController,
  claimController,
  strayClaimController,
  strayAddressController,
  secretCopyController,
];

export function providerControllers(options: ProviderOptions): Controller[] {
  return providers.map((controllerWith) => controllerWith(options));
}
