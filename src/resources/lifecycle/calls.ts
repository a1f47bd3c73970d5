import { NOT_READY } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Actions } from './actions.ts';
import { create } from './create.ts';
import { operate } from './operations.ts';
import { writeOutput } from './output.ts';
import { discardTwins, watchForTwins } from './recover.ts';
import { retire } from './renewal.ts';
import { repair } from './repair.ts';
import { noteIfWorking, selfRepair } from './self-repair.ts';
import { keepMarked } from './update.ts';

/** The operator's way to act: by calling the cloud. */
export const calls: Actions = {
  create,
  change: repair,
  operate,
  selfRepair,

  async secure(session, resource, twins) {
    await discardTwins(session, resource, twins);
    return watchForTwins(session, (await keepMarked(session, resource)) ?? waitFor(NOT_READY));
  },

  async tend(session, { spec }, resource) {
    // It may have begun to work during this run's own calls, which wake nobody.
    await noteIfWorking(session, resource);
    await writeOutput(session, spec, resource);
    return [
      ...((await session.run.kind.definition.changes.tend?.(spec, withoutMark(resource), session)) ?? []),
      ...(await retire(session, resource)),
    ];
  },
};
