export { createCloud, type Cloud, type CloudOptions } from './cloud.ts';
export type { CloudRequest, Reply, ServiceType } from './core/http.ts';
export type { Inventory } from './core/service.ts';
export type { Pace } from './core/timeline.ts';
export { profiles, type Profile, type ProfileChoice, type ProfileName } from './profiles.ts';
export {
  startSimulator,
  type Hook,
  type LoggedRequest,
  type Simulator,
  type SimulatorOptions,
} from './server.ts';
