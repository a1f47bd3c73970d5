import { printable } from './connection/untrusted.ts';
import { CloudError } from './errors.ts';

/** A service may create a resource under an ID that no URL can hold, and it could then never be read or deleted. */
export function requireAddressable(noun: string, id: unknown): void {
  if (typeof id !== 'string' || !/\/|^\.\.?$/.test(id)) return;
  throw new CloudError(
    'invalid',
    `"${printable(id)}" cannot name a ${noun}: it is used in URLs, so it cannot have a slash, or be . or ..`,
  );
}
