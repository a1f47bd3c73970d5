import type { Api } from '../api.ts';
import type { Collection, Resource } from '../collection.ts';
import { afterDescription } from '../marks.ts';

/** A credential's mark counts among its user's, as others' do in their project. It cannot be changed. */
export function markedPerUser<W extends Resource & { user_id: string }>(
  list: (api: Api, user: string) => Promise<W[]>,
): Pick<Collection<W>, 'homeOf' | 'projectOf' | 'marking'> {
  return {
    homeOf: ({ user_id }) => String(user_id),
    projectOf: (credential) => credential.user_id,
    marking: {
      atCreation: [afterDescription()],
      afterwards: () => [],
      search: (api, _, user) => list(api, user),
    },
  };
}
