import { z } from 'zod';
import { optional, required, string } from './fields.ts';

const policy = z.enum(['Delete', 'Retain']);

export const cleanup = z.object({
  loadBalancers: optional(
    policy,
    "The cloud controller's load balancers, with the floating IPs and security groups that it made for them. By default `Delete`.",
  ),
  volumes: optional(
    policy,
    "The CSI driver's volumes and their snapshots. By default `Retain`. One whose PersistentVolume says `Retain` always stays.",
  ),
});

export const leftoverType = z.enum([
  'LoadBalancer',
  'FloatingIP',
  'SecurityGroup',
  'Route',
  'Volume',
  'Port',
]);

export const cleanupStatus = z.array(
  z.object({
    type: leftoverType.describe('What it is.'),
    id: required("Its ID, or for a route its router's."),
    name: string('Its name or address.'),
    onDelete: policy.describe('What happens to it when the cluster is deleted.'),
    reason: string('Why it is retained.'),
  }),
);
