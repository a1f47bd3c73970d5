// Users' tools match on these words.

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
