// All that a parent is written with. `defineParent` is the place to start.
export * from './children.ts';
export * from './definition.ts';
export * from './identity.ts';
export * from './inheritance.ts';
export * from './labels.ts';
export * from './parent.ts';
export * from './pause.ts';
export * from './problems.ts';
export * from './removal.ts';
export * from './secret-copies.ts';
export * from './verdicts.ts';
