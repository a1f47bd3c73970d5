import { z } from 'zod';
import { atomic, olderConditions, optional, required, string } from './fields.ts';
import { instanceSpec, instanceStatus, resolvedWith, withPlainFlavor } from './instance.ts';
import { identityRef } from './params.ts';
import { disablePortSecurity, portOptions, resolvedPort } from './ports.ts';

export const serverSpec = withPlainFlavor({
  identityRef: identityRef.describe('The credentials to use.'),
  availabilityZone: string('The zone of the server. By default Nova picks one.'),
  sshKeyName: required('The key pair to put on the server, or empty for none.'),
  ports: z.array(portOptions.extend({ disablePortSecurity })).describe("The server's ports, in order."),
  userDataRef: optional(
    atomic(z.object({ name: z.string().default('').describe('The name of the Secret.') })),
    'A Secret in the same namespace whose key `value` holds the user data.',
  ),
  ...instanceSpec,
});

export const serverStatus = z.object({
  conditions: olderConditions,
  ready: z.boolean().default(false).describe('Whether the server is running.'),
  ...instanceStatus,
  resolved: resolvedWith(resolvedPort.extend({ disablePortSecurity })),
});
