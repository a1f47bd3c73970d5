import type { Context } from '../../engine/controller.ts';
import { openStackServers } from '../api/kinds.ts';
import { isChild, ownerNamed, updateChild, type Family } from '../family/index.ts';

/** Makes CAPO's OpenStackServer a child of its owner, as it is. The server then takes its own resources over. */
export async function claimServer(ctx: Context, family: Family, name: string): Promise<void> {
  const server = await ctx.get(openStackServers, name);
  if (!server || isChild(server) || ownerNamed(server, ctx.self)?.name !== ctx.self.metadata.name) return;
  await updateChild(ctx, family, server, { kind: openStackServers, name, spec: server.spec });
}
