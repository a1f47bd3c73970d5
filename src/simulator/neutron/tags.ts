import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { parse, text, unwrap } from '../core/input.ts';

const mostTags = 50;

export const tagsSchema = z
  .array(text)
  .refine((tags) => new Set(tags).size === tags.length, 'Duplicate items in the list');

export function tagRoutes(
  path: string,
  read: (call: Call, id: string) => string[],
  write: (call: Call, id: string, tags: string[]) => void,
): Routes {
  function store(call: Call, id: string, tags: string[]) {
    const distinct = [...new Set(tags)];
    if (distinct.length > mostTags)
      fail(
        400,
        `Bad tags request: The number of tags exceed the per-resource limit of ${mostTags}.`,
        'BadRequest',
      );
    write(call, id, distinct.sort());
    return noContent;
  }
  const others = (call: Call, id: string, tag: string) =>
    read(call, id).includes(tag)
      ? read(call, id).filter((other) => other !== tag)
      : fail(404, `Tag ${tag} could not be found.`, 'TagNotFound');
  const storeGiven = (call: Call, id: string, kept: string[]) => {
    const tags = unwrap(call.body, 'tags', tagsSchema);
    store(call, id, [...kept, ...tags]);
    return ok({ tags });
  };

  return {
    [`GET ${path}/*/tags`]: (call, id) => ok({ tags: read(call, id) }),
    [`PUT ${path}/*/tags`]: (call, id) => storeGiven(call, id, []),
    [`POST ${path}/*/tags`]: (call, id) => storeGiven(call, id, read(call, id)),
    [`DELETE ${path}/*/tags`]: (call, id) => store(call, id, []),
    [`GET ${path}/*/tags/*`]: (call, id, tag) => others(call, id, tag) && noContent,
    [`PUT ${path}/*/tags/*`]: (call, id, tag) =>
      store(call, id, [...read(call, id), parse(text, tag)]) && created(null),
    [`DELETE ${path}/*/tags/*`]: (call, id, tag) => store(call, id, others(call, id, tag)),
  };
}
