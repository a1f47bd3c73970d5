import { cleanupScenario } from './cleanup.ts';
import { clusterScenario } from './cluster.ts';
import { kindScenarios, stackScenario } from './kinds.ts';
import { networkScenario } from './networks.ts';
import { failoverScenario, repairScenario, replacementScenario } from './repairs.ts';
import { serverGroupScenario } from './server-group.ts';
import { credentialScenario } from './workload-credential.ts';

/** What the explorer plays, each with the number of its storms. */
export const explored = [
  ...kindScenarios.map((scenario) => ({ scenario, storms: 10 })),
  { scenario: stackScenario, storms: 100 },
  { scenario: clusterScenario(), storms: 20 },
  { scenario: networkScenario, storms: 5 },
  { scenario: cleanupScenario, storms: 10 },
  // These stop and start the operator themselves, which a storm's crashes would cross.
  ...[repairScenario, replacementScenario, failoverScenario].map((scenario) => ({ scenario, storms: 0 })),
  { scenario: credentialScenario, storms: 10 },
  { scenario: serverGroupScenario, storms: 10 },
];
