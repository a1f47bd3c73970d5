// The rows of field-edits.ts for snapshots, image members and quotas.
import { along, described, projects, two } from './edit-parts.ts';

const image = {
  visibility: 'shared',
  content: { diskFormat: 'raw', download: { url: 'http://127.0.0.1:1/disk' } },
};

export const storageAndQuotaEdits = {
  VolumeSnapshot: [
    two('Volume', { size: 1 }),
    { volumeRef: 'a' },
    { ...described, volumeRef: 'b', force: true, metadata: [{ name: 'key', value: 'value' }] },
  ],
  ImageMember: [
    [...two('Image', image), ...projects],
    { imageRef: 'a', projectRef: 'a' },
    { imageRef: 'b', projectRef: 'b', answer: along('rejected', { projectRef: undefined }) },
  ],
  Quota: [
    projects,
    {
      projectRef: 'a',
      compute: { cores: 1 },
      network: { ports: 1 },
      volume: { volumes: 1 },
      loadBalancer: { pools: 1 },
    },
    {
      projectRef: 'b',
      compute: { cores: 2 },
      network: { ports: 2 },
      volume: { volumes: 2 },
      loadBalancer: { pools: 2 },
    },
  ],
};
