// `moorage schemas`: the CRDs as JSON Schemas, laid out as kubeconform and the CRDs catalog have them.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { JsonSchema } from '../../engine/schema.ts';
import { allCrds } from '../../operator/apis.ts';
import { processConsole } from '../cloud/access.ts';
import { closed } from './conformity.ts';

export interface Served {
  apiVersion: string;
  kind: string;
  file: string;
  schema: JsonSchema;
}

let known: Served[] | undefined;

export function servedSchemas(): Served[] {
  return (known ??= allCrds().flatMap(({ spec: { group, names, versions } }) =>
    versions.map(({ name, schema }) => ({
      apiVersion: `${group}/${name}`,
      kind: names.kind,
      file: `${group}/${names.singular}_${name}.json`,
      schema: schema.openAPIV3Schema,
    })),
  ));
}

export async function writeSchemas(folder: string, { out } = processConsole()): Promise<void> {
  const served = servedSchemas();
  // For an editor, which picks a schema by a file's name and not by what is in it.
  const allOf = served.map(({ apiVersion, kind, file }) => ({
    if: {
      required: ['apiVersion', 'kind'],
      properties: { apiVersion: { const: apiVersion }, kind: { const: kind } },
    },
    // oxlint-disable-next-line no-thenable
    then: { $ref: file },
  }));
  const files = [
    ...served.map(({ file, schema }) => ({ file, schema: closed(schema) })),
    { file: 'all.json', schema: { allOf } },
  ];
  for (const { file, schema } of files) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(
      join(folder, file),
      `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', ...schema }, null, 2)}\n`,
    );
  }
  out.print(
    out.wrap(
      out.paint(`Wrote ${served.length} schemas to ${folder}, and all.json, which chooses among them.`),
    ),
  );
}
