import type { EngineOptions } from '../engine/engine.ts';
import type { RequestRecord } from '../openstack/connection/index.ts';

/** Something that watches the work, as metrics and traces do. */
export interface Instrument {
  around: NonNullable<EngineOptions['around']>;
  onRequest: (record: RequestRecord) => void;
}

export function combined(instruments: readonly Instrument[]): Instrument {
  return {
    around: (controller, object, run) =>
      instruments.reduce(
        (inner, { around }) =>
          () =>
            around(controller, object, inner),
        run,
      )(),
    onRequest: (record) => instruments.forEach(({ onRequest }) => onRequest(record)),
  };
}

/** A 404 is how we learn that something is gone. */
export function isFailure({ status }: RequestRecord): boolean {
  return status === 0 || (status >= 400 && status !== 404);
}
