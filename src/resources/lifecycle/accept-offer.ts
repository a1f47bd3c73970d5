// A child accepts a shared identity only if that gives it no power which its own credentials lack. It then does not
// matter who wrote the object, its record or the offer.
import { Superseded } from '../../engine/outcome.ts';
import type { CredentialsRef } from '../envelope.ts';
import { credentialsIn } from '../credentials.ts';
import { offerTo, withOffer } from '../offers.ts';
import { secretOf } from './connect.ts';
import type { Run } from './run.ts';

/** Ends the run if the object's credentials have changed. */
export async function acceptOffer(run: Run): Promise<void> {
  const { ctx, kind } = run;
  const [own, offer] = [run.spec.cloudCredentialsRef, offerTo(ctx.self)];
  // What belongs to a user would outlast the roles that are compared here.
  if (!own || !offer?.clusterIdentityName || kind.definition.collection.isPerUser) return;
  const decline = (why: string) => {
    const message =
      `Keeps its own credentials in place of OpenStackClusterIdentity/${offer.clusterIdentityName}, since ${why}. ` +
      'Put that right, or have somebody who may "use" the identity set spec.cloudCredentialsRef of this object.';
    run.tell({ type: 'Warning', reason: 'IdentityDeclined', message });
  };

  const offered = await powerOf(run, offer);
  const had = await powerOf(run, own).catch((error: unknown) => {
    decline('they must sign in once more, to show that the identity can do no more than they can');
    throw error;
  });
  if (had.place !== offered.place) return decline('they are for another Keystone or project');
  const lacking = offered.roles.filter((role) => !had.roles.includes(role));
  if (lacking.length > 0) return decline(`they lack its roles ${lacking.toSorted().join(', ')}`);

  await ctx.editSelf((object) =>
    withOffer({ ...object, spec: { ...object.spec, cloudCredentialsRef: offer } }, undefined),
  );
  ctx.reader.wake();
  throw new Superseded();
}

/** A Secret chooses its Keystone, and one of its own could claim any project and role. */
async function powerOf(run: Run, ref: CredentialsRef) {
  const credentials = credentialsIn(await secretOf(run, ref), ref);
  const { projectId, domainId, roles } = await run.options.clouds
    .open(credentials, run.ctx.reader)
    .api.scope();
  return { place: JSON.stringify([new URL(credentials.authUrl).origin, projectId, domainId]), roles };
}
