// What is wrong with the manifests themselves, or looks it.
import type { FieldPath } from '../../common/yaml.ts';
import { labelOf } from '../shared/apply.ts';
import type { Manifest } from '../shared/manifests.ts';
import type { Terminal } from '../shared/terminal.ts';

export interface Finding {
  isError: boolean;
  /** `file:line` */
  where: string;
  object: string;
  field: string;
  problem: string;
}

export function pathOf(field: string): FieldPath {
  return (field.match(/[^.[\]]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

export function errorAt({ where, object }: Manifest, field: string, problem: string): Finding {
  return { isError: true, where: where(pathOf(field)), object: labelOf(object), field, problem };
}

export function warningAt(...about: Parameters<typeof errorAt>): Finding {
  return { ...errorAt(...about), isError: false };
}

export function findingLines(
  { isError, where, object, field, problem }: Finding,
  terminal: Terminal,
): string[] {
  const lead = isError ? terminal.paint('error:', 'red') : terminal.paint('warning:', 'yellow');
  return terminal.wrap(
    terminal.paint([where, object, field, problem].filter(Boolean).join(': ')),
    `${lead} `,
    '  ',
  );
}
