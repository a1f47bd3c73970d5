// Users' tools match on these words.

export const AVAILABLE = 'OpenStack resource is available';
export const UP_TO_DATE = 'OpenStack resource is up to date';
export const NOT_READY = 'Waiting for OpenStack resource to be ready';
export const NOT_DELETED = 'Waiting for OpenStack resource to be deleted';
export const NOT_CREATED = 'Waiting for OpenStack resource to be created externally';
export const AMBIGUOUS_IMPORT = 'found more than one matching OpenStack resource during import';
export const NO_SUCH_ID = 'referenced resource does not exist in OpenStack';
export const VANISHED = 'resource has been deleted from OpenStack';
export const WAY_OUT = 'To let the object go and leave its resource in the cloud, remove the finalizer';

export function waitingFor(kind: string, name: string, state: 'created' | 'ready' | 'deleted'): string {
  return `Waiting for ${kind}/${name} to be ${state}`;
}

export function wayOut(finalizer: string): string {
  return `${WAY_OUT} ${finalizer}.`;
}

/** The spec must change. */
export const INVALID = 'InvalidConfiguration';
/** The cloud must change. */
export const UNRECOVERABLE = 'UnrecoverableError';
