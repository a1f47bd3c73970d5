import type { Controller } from '../engine/controller.ts';
import type { ProviderOptions } from './options.ts';

const providers: ((options: ProviderOptions) => Controller)[] = [];

export function providerControllers(options: ProviderOptions): Controller[] {
  return providers.map((controllerWith) => controllerWith(options));
}
