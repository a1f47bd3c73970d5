import type { Source } from '../source.ts';
import { NOVA } from './nova.ts';

interface Zone {
  zoneName: string;
  zoneState: { available: boolean };
}

/** The names of Nova's zones that can take servers, sorted. There is one list, whatever the key. */
export const computeZones: Source<string[]> = {
  async get(api) {
    const request = { service: 'compute', path: ['os-availability-zone'], microversion: NOVA } as const;
    const zones = await api.list<Zone>(request, 'availabilityZoneInfo');
    return zones.flatMap(({ zoneName, zoneState }) => (zoneState.available ? [zoneName] : [])).sort();
  },
};
