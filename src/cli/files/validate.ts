// `moorage validate`: all that can be said of manifests with no cluster and no cloud.
import { warningsAbout } from '../../clusterapi/admission/index.ts';
import { inVersionOf } from '../../clusterapi/conversion/field-paths.ts';
import { convert, convertedKinds } from '../../clusterapi/conversion/index.ts';
import { ensure } from '../../common/collections.ts';
import { sameJson } from '../../common/json.ts';
import { nearest } from '../../common/nearest.ts';
import { apiVersionOf } from '../../kube/objects.ts';
import { processConsole } from '../cloud/access.ts';
import { counted } from '../local/display.ts';
import { addressOf } from '../local/strays.ts';
import type { FileFlags } from '../shared/flags.ts';
import { readManifests, type Manifest } from '../shared/manifests.ts';
import { harmlessJson } from '../shared/terminal.ts';
import { findingsIn, referencesToNothing } from './checks.ts';
import { faultsOf } from './conformity.ts';
import { errorAt, findingLines, warningAt, type Finding } from './findings.ts';
import { servedSchemas, type Served } from './schemas.ts';

export interface ValidateFlags extends FileFlags {
  partial?: boolean;
  output?: 'text' | 'json';
}

const NAME = /^(?=.{1,253}$)[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/;

export async function validate(flags: ValidateFlags, io = processConsole()): Promise<number> {
  const served = servedSchemas();
  const { distinct, twice } = withoutRepeats(await readManifests(flags));
  const checked = new Map(distinct.map((manifest) => [manifest, findingsOf(manifest, served)]));
  const sound = distinct.filter((manifest) => checked.get(manifest)?.every(({ isError }) => !isError));
  const findings = [
    ...twice,
    ...[...checked.values()].flatMap((own) => own ?? []),
    ...findingsIn(sound),
    ...(flags.partial ? [] : referencesToNothing(distinct, new Set(sound))),
  ].sort((a, b) => a.where.localeCompare(b.where, 'en', { numeric: true }));

  const errors = findings.filter(({ isError }) => isError).length;
  const others = [...checked.values()].filter((own) => !own).length;
  const tally = `${counted(distinct.length - others, 'object')}, ${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}.`;
  const summary =
    others > 0
      ? `${tally} Not checked: ${counted(others, 'object')} of kinds that Moorage does not serve.`
      : tally;
  const lines = [...findings.flatMap((finding) => findingLines(finding, io.out)), ...io.out.wrap(summary)];
  io.out.print(flags.output === 'json' ? [harmlessJson({ findings })] : lines);
  return errors > 0 ? 1 : 0;
}

function withoutRepeats(manifests: readonly Manifest[]) {
  const firsts = new Map<string, Manifest>();
  const twice = manifests.flatMap((manifest) => {
    const first = ensure(firsts, addressOf(manifest.object), () => manifest);
    return sameJson(first.object, manifest.object)
      ? []
      : errorAt(manifest, '', `it is already defined at ${first.where()}`);
  });
  return { distinct: [...firsts.values()], twice };
}

/** Undefined for another project's kind. */
function findingsOf(manifest: Manifest, served: readonly Served[]): Finding[] | undefined {
  const { status: _status, ...object } = structuredClone(manifest.object);
  const schema = served.find(
    ({ kind, apiVersion }) => kind === object.kind && apiVersion === object.apiVersion,
  )?.schema;
  if (!schema) return misnamed(manifest, served);
  const faults = faultsOf(schema, object);
  if (!NAME.test(object.metadata.name))
    faults.push({
      field: 'metadata.name',
      problem: 'must be up to 253 lower-case letters, digits, hyphens and dots',
    });
  if (faults.length > 0) return faults.map(({ field, problem }) => errorAt(manifest, field, problem));

  const stored = convertedKinds.find(({ kind }) => kind === object.kind);
  // A ClusterClass may patch a template before anything is made from it.
  const report = object.kind.endsWith('Template') ? warningAt : errorAt;
  return warningsAbout(stored ? convert(object, apiVersionOf(stored)) : object).map((refusal) => {
    const [field = '', ...problem] = inVersionOf(object, refusal).split(': ');
    return report(manifest, field, problem.join(': '));
  });
}

function misnamed(manifest: Manifest, served: readonly Served[]): Finding[] | undefined {
  const { kind, apiVersion } = manifest.object;
  const isOurs = /openstack/i.test(apiVersion) || /^OpenStack/i.test(kind);
  if (!isOurs) return undefined;
  const versions = served.flatMap((each) => (each.kind === kind ? each.apiVersion : []));
  if (versions.length > 0) return [errorAt(manifest, 'apiVersion', `must be ${versions.join(' or ')}`)];
  const near = nearest(
    kind,
    served.map((each) => each.kind),
  );
  return [errorAt(manifest, 'kind', `Moorage has no kind ${kind}${near ? `; did you mean ${near}?` : ''}`)];
}
