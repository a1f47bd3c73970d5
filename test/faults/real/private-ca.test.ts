// The one kind of cloud that takes real sockets.
import { selfSignedCertificate } from '../../../src/common/certificates.ts';
import { test } from '../../support/world.ts';

test('a cloud with a private CA says that it is not trusted, and works once the Secret has the CA', async ({
  createWorld,
}) => {
  const tls = await selfSignedCertificate({ names: ['127.0.0.1'], days: 1 });
  const world = await createWorld({ simulator: { tls } });
  const { cloudsYaml, cacert, cloudName } = world.cloud.member;
  await world.secret('own', { 'clouds.yaml': cloudsYaml });
  await world.manage('Network', 'net', {}, { cloudCredentialsRef: { secretName: 'own', cloudName } });
  await world.says('Network', 'net', /not trusted; put its CA in the Secret's cacert key/);
  await world.secret('own', { 'clouds.yaml': cloudsYaml, cacert });
  await world.settled('Network', 'net');
});
