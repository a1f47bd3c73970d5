import type { ResourceKind } from '../kind.ts';
import { recordSet } from './record-set.ts';
import { dnsZone } from './zone.ts';

export const dnsKinds: ResourceKind[] = [dnsZone, recordSet];
