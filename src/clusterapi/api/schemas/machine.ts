import { z } from 'zod';
import { conditions, deprecated, initialization, notEmpty, optional, string } from './fields.ts';
import { instanceSpec, instanceStatus } from './instance.ts';
import { flavorParam, identityRef, placementParam } from './params.ts';
import { portOptions } from './ports.ts';

export function portsOf<Port extends z.ZodType>(port: Port) {
  return optional(z.array(port), "The server's ports, in order. By default one, on the cluster's network.");
}

export const machineSpec = z.object({
  providerID: string(
    'How Kubernetes knows the node: `openstack:///` and the ID. Set once the server exists.',
  ),
  identityRef: optional(identityRef, "The credentials to use. By default the cluster's."),
  flavor: flavorParam.describe('The flavor of the server.'),
  sshKeyName: string('The key pair to put on the server.'),
  ports: portsOf(portOptions),
  ...instanceSpec,
  serverGroup: optional(placementParam, 'The server group to join, or the policy of one to make.'),
});

export const machineStatus = z.object({ conditions, initialization, ...instanceStatus, deprecated });

export function machineTemplateOf<Spec extends z.ZodType>(spec: Spec) {
  return z.object({
    template: z
      .object({ spec: spec.describe('The spec of each machine. Only allowed address pairs can be changed.') })
      .describe('What machines are made from.'),
  });
}

export const machineTemplateSpec = machineTemplateOf(machineSpec);

const AMOUNT = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;

const quantity = z.custom<number | string>().meta({
  'x-kubernetes-int-or-string': true,
  pattern: `^${AMOUNT}(([KMGTPE]i)|[numkMGTPE]|([eE]${AMOUNT}))?$`,
});

export const machineTemplateStatus = z.object({
  conditions,
  capacity: optional(
    z.record(z.string(), quantity),
    'What one machine offers, so that the autoscaler can scale from zero.',
  ),
  nodeInfo: optional(
    notEmpty(
      z.object({
        operatingSystem: string("The image's operating system, such as `linux`."),
        architecture: optional(
          z.enum(['amd64', 'arm64', 's390x', 'ppc64le']),
          "The image's processor, as Kubernetes calls it.",
        ),
      }),
    ),
    'What a node made from this template will be like.',
  ),
  deprecated,
});
