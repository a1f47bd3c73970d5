/** What a failure means for the one who asked. */
export type Fault =
  | 'unreachable' // no reply, or a 5xx: the request may or may not have taken effect
  | 'throttled'
  | 'unauthorized'
  | 'forbidden'
  | 'quota'
  | 'conflict' // in use, busy, or already there
  | 'missing' // a 404 from the service itself, not from a proxy in front of it
  | 'invalid' // the request alone is the cause
  | 'unsupported' // the cloud lacks a service, microversion or extension
  | 'misconfigured'; // the credentials cannot be used as written

export interface CloudErrorDetails {
  status?: number;
  /** The service's own name for the error, such as Neutron's `PortInUse`. */
  type?: string;
  requestId?: string;
  /** Set where the remedy is not the usual one for the fault. */
  particular?: 'NetworkRefused' | 'NoFreeAddress';
  retryAfterMs?: number;
}

/** The message is fit for a status or an Event: it holds no secret and no unparsed reply. */
export class CloudError extends Error {
  override readonly name = 'CloudError';
  readonly fault: Fault;
  readonly details: CloudErrorDetails;

  constructor(fault: Fault, message: string, details: CloudErrorDetails = {}) {
    super(message);
    this.fault = fault;
    this.details = details;
  }
}

export function isFault(error: unknown, ...faults: Fault[]): error is CloudError {
  return error instanceof CloudError && faults.includes(error.fault);
}

/** The result, or undefined where the service says that there is no such resource. */
export async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isFault(error, 'missing')) return undefined;
    throw error;
  }
}
