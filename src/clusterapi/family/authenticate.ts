import type { Context } from '../../engine/controller.ts';
import { describe } from '../../engine/outcome.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import type { IdentityRef } from '../api/kinds.ts';
import type { ProviderOptions } from '../options.ts';
import { openCloud } from './identity.ts';
import { notYet, READY, type Verdict } from './verdicts.ts';

/** Opens the cloud and gets a token. Whether that worked is told to `note`, as CAPO's condition has it. */
export async function authenticate(
  ctx: Context,
  { clouds }: ProviderOptions,
  identity: IdentityRef,
  note: (verdict: Verdict) => void,
): Promise<Cloud> {
  try {
    const cloud = await openCloud(ctx, clouds, identity);
    await cloud.api.scope();
    note(READY);
    return cloud;
  } catch (error) {
    note(notYet('OpenStackAuthenticationFailed', describe(cloudOutcomeOf(error))));
    throw error;
  }
}
