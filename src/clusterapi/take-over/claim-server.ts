import type { Context } from '../../engine/controller.ts';
import { openStackServers } from '../api/kinds.ts';
import { isChild, ownerNamed, updateChild, type Family } from '../family/index.ts';

/** Makes the OpenStackServer that CAPO gave a machine or a cluster its child, as it is. That takes its own resources over. */
export async function claimServer(ctx: Context, family: Family, name: string): Promise<boolean> {
  const server = await ctx.get(openStackServers, name);
  if (!server || isChild(server) || ownerNamed(server, ctx.self)?.name !== ctx.self.metadata.name)
    return false;
  await updateChild(ctx, family, server, { kind: openStackServers, name, spec: server.spec });
  return true;
}
