import type { ApiDefinition } from '../engine/crd.ts';
import { resourceApis } from '../resources/index.ts';

/** Every API that Moorage serves. */
export function allApis(): ApiDefinition[] {
  return resourceApis();
}
