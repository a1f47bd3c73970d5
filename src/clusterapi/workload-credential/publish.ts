// Puts a credential in the two Secrets from which the workload cluster gets it.
import { awaitsObject, awaitsPart } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { certificatesIn, parseCredentials } from '../../openstack/connection/credentials.ts';
import { credentialsIn } from '../../resources/credentials.ts';
import * as kinds from '../child-kinds.ts';
import type { ClusterRun, Found, Inputs, Search } from '../cluster/state.ts';
import { inputsOf } from '../cluster/status.ts';
import { identitySecret, isUnseen, ofKind } from '../family/index.ts';
import { filesOf, manifestOf } from './files.ts';
import {
  deleteSecret,
  ownSecret,
  refuseForeignSecret,
  textIn,
  writeSecret,
} from '../../resources/own-secrets.ts';

const RESOURCE_SET = 'addons.cluster.x-k8s.io/resource-set';

/** Named for the Cluster, since a ClusterClass gives the OpenStackCluster a name that nobody can foresee. */
export function secretNames(clusterName: string) {
  const secretName = `${clusterName}-workload-credential`;
  return { secretName, resourceSetSecretName: `${secretName}-resources` };
}

export async function refuseForeignSecrets({ ctx, self, clusterName }: ClusterRun): Promise<void> {
  for (const name of Object.values(secretNames(clusterName))) await refuseForeignSecret(ctx, self, name);
}

/** A ClusterResourceSet makes itself an owner, so the garbage collector would leave its Secret. */
export async function withdraw({ ctx, self, clusterName }: ClusterRun): Promise<void> {
  for (const name of Object.values(secretNames(clusterName))) await deleteSecret(ctx, self, name);
}

export async function publish(run: Search, found: Found, credential: { id: string; secret: string }) {
  const { ctx, self, cloud, options } = run;
  const { secretName, resourceSetSecretName } = secretNames(run.clusterName);
  await refuseForeignSecrets(run);
  const files = filesOf({
    ...credential,
    ...networkOf(inputsOf(run, found)),
    ...(await cloudOf(run)),
    extraConfig: run.spec.workloadCredential?.extraConfig,
  });
  const isNew = !textIn(await ownSecret(ctx, self, secretName), 'cloud.conf')?.includes(credential.id);
  // Only one that works takes the place of another. A plan merely supposes that it has been made.
  if (isNew && !cloud.options.supposed) {
    const source = { cloudsYaml: files['clouds.yaml'] ?? '', cloudName: 'openstack', cacert: files.cacert };
    await options.clouds.open(parseCredentials(source), ctx.reader).api.scope();
  }
  await writeSecret(ctx, self, resourceSetSecretName, manifestOf(files), RESOURCE_SET);
  await writeSecret(ctx, self, secretName, files);
  const message = `Secret/${secretName} now holds the application credential ${credential.id}`;
  if (isNew) ctx.event({ type: 'Normal', reason: 'CredentialPublished', message }, run.eventsTo);
}

/** The programs read their config once, so none is written until it is whole. */
function networkOf({ status, found, children }: Inputs) {
  const { network, externalNetwork } = status;
  if (!network?.subnets?.length || ofKind(children, kinds.subnet).some(isUnseen))
    waitFor(awaitsPart("the cluster's network"));
  return {
    networkId: network.id,
    subnets: network.subnets,
    primarySubnetId: found.primarySubnetId,
    externalNetworkId: externalNetwork?.id,
  };
}

/** The way to the cloud is the identity's own. */
async function cloudOf({ ctx, spec: { identityRef }, cloud, options }: Search) {
  const { type, name } = identityRef;
  const secret = await (type === 'ClusterIdentity' ? identitySecret(ctx, name) : ctx.secret(name));
  if (!secret) waitFor(awaitsObject('Secret', name, 'created'));
  const { authUrl, endpoints, verify, cacert } = credentialsIn(secret, identityRef);
  const trusted = cacert ?? certificatesIn(options.defaultCaCerts ?? '', 'the default CA bundle').cacert;
  const { region } = await cloud.api.scope();
  return {
    authUrl,
    region,
    interface: endpoints.compute?.interface,
    verify,
    cacert: verify ? trusted : undefined,
  };
}
