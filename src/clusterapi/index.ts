import type { Controller } from '../engine/controller.ts';
import { evidenceController } from './cleanup/controller.ts';
import { clusterController } from './cluster/index.ts';
import { secretCopyController } from './family/index.ts';
import { machineController } from './machine/index.ts';
import type { ProviderOptions } from './options.ts';
import {
  orphanedAddressController,
  orphanedClaimController,
  orphanedServerGroupController,
} from './orphans.ts';
import { claimController } from './pool/claims.ts';
import { poolController } from './pool/index.ts';
import { serverController } from './server/index.ts';
import { templateController } from './template/controller.ts';

const providers: ((options: ProviderOptions) => Controller)[] = [
  clusterController,
  evidenceController,
  machineController,
  serverController,
  templateController,
  poolController,
  claimController,
  orphanedClaimController,
  orphanedAddressController,
  orphanedServerGroupController,
  secretCopyController,
];

export function providerControllers(options: ProviderOptions): Controller[] {
  return providers.map((controllerWith) => controllerWith(options));
}
