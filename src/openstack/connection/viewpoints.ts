// Which credentials are known to read the same: those that reach the same endpoints in the same way, with the same
// roles in the same project.
import { ensure } from '../../common/collections.ts';
import { digest } from '../../common/json.ts';
import { Shared } from './caches.ts';
import type { Credentials } from './credentials.ts';
import type { Token } from './tokens.ts';

export class Viewpoints {
  readonly #shared = new Shared<object>();

  /** Gives the viewpoint of each token of one connection. A new token may have other roles. */
  of({ authUrl, endpoints, verify, cacert, client }: Credentials, closed: AbortSignal) {
    const alone = {};
    const held = new Map<string, object>();
    return ({ scope: { projectId, region, roles }, hasAccessRules }: Token): object => {
      if (hasAccessRules || !projectId) return alone;
      return ensure(held, JSON.stringify([projectId, region, roles.toSorted()]), () => {
        const key = [authUrl, endpoints, verify, cacert, client?.cert, projectId, region, roles.toSorted()];
        return this.#shared.hold(digest(key, 64), closed, () => ({}));
      });
    };
  }
}
