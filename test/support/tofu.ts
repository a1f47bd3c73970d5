import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Lets OpenTofu find the provider of a conda environment with no network, and returns the variables that it needs.
 * conda-forge files the provider under its former owner.
 */
export function installProvider(prefix, home) {
  const [mirror, config] = [join(home, 'providers'), join(home, 'tofurc')];
  cpSync(
    join(prefix, 'plugins/registry.terraform.io/hashicorp'),
    join(mirror, 'registry.opentofu.org/terraform-provider-openstack'),
    { recursive: true, dereference: true },
  );
  writeFileSync(config, `provider_installation {\n  filesystem_mirror { path = "${mirror}" }\n}\n`);
  return { TF_CLI_CONFIG_FILE: config, OS_USE_OCTAVIA: 'true' };
}
