import type { ResourceKind } from '../kind.ts';
import { l7Policy } from './l7-policy.ts';
import { listener } from './listener.ts';
import { loadBalancer } from './load-balancer.ts';
import { member } from './member.ts';
import { pool } from './pool.ts';

export const loadbalancerKinds: ResourceKind[] = [loadBalancer, listener, pool, member, l7Policy];
