import { z } from 'zod';
import { waitFor } from '../../engine/outcome.ts';
import { immutable, rule } from '../../engine/schema.ts';
import { imageMembers, memberKey } from '../../openstack/services/image-members.ts';
import { images } from '../../openstack/services/images.ts';
import { defineRelation } from '../kind.ts';
import { ownershipOf } from '../ownership.ts';
import { ref } from '../refs.ts';

export const imageMember = defineRelation({
  kind: 'ImageMember',
  group: 'openstack.moorage.dev',
  description: "An owner's offer of an image to another project, or that project's answer.",
  columns: [{ name: 'Status', jsonPath: '.status.resource.status', description: 'What the answer is.' }],
  collection: imageMembers,

  spec: rule(
    z.object({
      imageRef: immutable(ref('Image', { hidden: true, needs: 'id' })).describe(
        "The image, whose visibility must be `shared`. Another project's is `id:<id>`.",
      ),
      projectRef: immutable(ref('Project', { hidden: true }))
        .optional()
        .describe(
          'For the owner: the project to offer it to, usually as `id:<id>`. Deleting the object withdraws the offer.',
        ),
      answer: z
        .enum(['accepted', 'rejected'])
        .optional()
        .describe(
          "For the project that it is offered to. An accepted image is in the project's lists. Deleting the object makes the offer pending again.",
        ),
    }),
    'has(self.projectRef) != has(self.answer)',
    'exactly one of projectRef, to offer the image, and answer must be specified',
  ),
  attributes: { image_id: 'imageRef', member_id: 'projectRef', status: 'answer' },

  importing: {
    filter: z.object({
      imageRef: ref('Image', { hidden: true, needs: 'id' }).describe('Matches an offer of this image.'),
      projectRef: ref('Project', { hidden: true }).optional().describe('Matches the offer to this project.'),
    }),
    wanted: ({ imageRef, projectRef }) => ({ image_id: imageRef.id, member_id: projectRef?.id }),
    id: false,
  },

  status: (seen) => ({
    imageID: seen.text('image_id', 'The image.'),
    offeredImageID: seen.text(
      (found) => (found.side === 'offer' ? found.image_id : undefined),
      "The same, on an offer. An Image's deletion waits for its offers, and not for other projects' answers.",
    ),
    projectID: seen.text('member_id', 'The project that it is offered to.'),
    status: seen.text('status', 'pending, accepted or rejected.'),
  }),
  inheritedKey: () => undefined,

  state: {
    id: () => undefined,
    // The other side is the same record of Glance's.
    touches(found, { cloud, object }) {
      const [side, ...ends] = ownershipOf(object)?.id?.split('/') ?? [];
      if (side && found?.status !== object.status?.resource?.status)
        cloud.poke(imageMembers, [side === 'offer' ? 'answer' : 'offer', ...ends].join('/'));
    },
    unblockedBy: [images],
  },
  creation: {
    async request({ imageRef, answer }, env) {
      if (!answer) return { side: 'offer' };
      const { projectId: member_id } = await env.api.scope();
      const offer = await env.read(
        imageMembers,
        memberKey({ side: 'offer', image_id: imageRef.id, member_id }),
      );
      if (!offer) waitFor({ code: 'AwaitsOffer', id: imageRef.id, project: member_id });
      return { side: 'answer', member_id };
    },
  },
  deletion: {
    goesWith: { Image: 'offeredImageID' },
  },

  commands: {
    predict: ({ status }) => ({ status: typeof status === 'string' ? status : 'pending' }),
  },
});
