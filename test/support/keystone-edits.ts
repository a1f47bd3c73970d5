// The field edits of Keystone's catalog, limits, memberships and EC2 credentials.
import { along, described, projects, two } from './edit-parts.ts';

const limited = { serviceRef: 'a', resourceName: 'cores' };
const catalog = [...two('Service', { type: 'dns' }), ['Region', 'a', {}]];
const otherLimited = { description: 'other', serviceRef: 'b', resourceName: 'ram', regionRef: 'a' };

export const keystoneEdits = {
  GroupMembership: [
    [...two('Group'), ...two('User')],
    { groupRef: 'a', userRef: 'a' },
    { groupRef: 'b', userRef: 'b' },
  ],
  EC2Credential: [
    [...projects, ['User', 'a', {}]],
    { secretName: 'a' },
    { userRef: 'a', projectRef: 'a', secretName: 'b' },
  ],
  Region: [[], {}, described],
  RegisteredLimit: [catalog, { ...limited, defaultLimit: 1 }, { ...otherLimited, defaultLimit: 2 }],
  Limit: [
    [
      ...catalog,
      ...projects,
      ['Domain', 'a', { enabled: false }],
      ['RegisteredLimit', 'a', { ...limited, defaultLimit: 1 }],
    ],
    { ...limited, projectRef: 'a', resourceLimit: 2 },
    { ...otherLimited, projectRef: 'b', domainRef: along('a', { projectRef: undefined }), resourceLimit: 3 },
  ],
  Service: [[], { type: 'dns' }, { ...described, type: 'other', enabled: false }],
  Endpoint: [
    [...catalog, ['Region', 'b', {}]],
    { serviceRef: 'a', regionRef: 'a', interface: 'public', url: 'https://a.invalid', enabled: true },
    {
      serviceRef: 'b',
      regionRef: 'b',
      interface: 'admin',
      url: 'https://b.invalid',
      description: 'other',
      enabled: false,
    },
  ],
};
