import { writeYaml } from '../../common/yaml.ts';
import { allApis } from '../apis.ts';
import { chartFiles } from './chart.ts';
import { clusterctlFiles } from './clusterctl.ts';
import { gitOpsFiles } from './gitops.ts';
import { wholeInstallation } from './manifests.ts';
import { monitoringFiles } from './monitoring.ts';
import { referenceFiles } from './reference.ts';
import { troubleshootingPage } from './troubleshooting.ts';

const NOTICE = 'Made by `npm run generate`. Do not edit.';

const NOTICES: Record<string, string> = {
  yaml: `# ${NOTICE}\n`,
  tpl: `{{/* ${NOTICE} */}}\n`,
  md: `<!-- ${NOTICE} -->\n\n`,
};

/** Folders that hold nothing but generated files. */
export const GENERATED_FOLDERS = ['deploy/chart', 'deploy/gitops', 'deploy/monitoring', 'docs/reference'];

/** Every generated file's text, by its path in the repository. */
export function generatedFiles(): Map<string, string> {
  const folders = {
    deploy: { 'install.yaml': writeYaml(wholeInstallation()) },
    'deploy/chart': chartFiles(),
    'deploy/clusterctl': clusterctlFiles(),
    'deploy/gitops': gitOpsFiles(allApis()),
    'deploy/monitoring': monitoringFiles(),
    docs: { 'troubleshooting.md': troubleshootingPage() },
    'docs/reference': referenceFiles(allApis()),
  };
  return new Map(
    Object.entries(folders).flatMap(([folder, files]) =>
      Object.entries(files).map(([name, text]) => {
        // Helm would print a YAML comment even where it prints nothing else.
        const notice = NOTICES[name.startsWith('templates/') ? 'tpl' : (name.split('.').at(-1) ?? '')];
        return [`${folder}/${name}`, (notice ?? '') + text];
      }),
    ),
  );
}
