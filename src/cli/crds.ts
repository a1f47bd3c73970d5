import { Command } from 'commander';

export function crdsCommand(): Command {
  return new Command('crds')
    .description('Print every CRD, for `kubectl apply --server-side`.')
    .action(async () => {
      const [{ allCrds }, { writeYaml }] = await Promise.all([
        import('../operator/apis.ts'),
        import('../common/yaml.ts'),
      ]);
      process.stdout.write(writeYaml(allCrds()));
    });
}
