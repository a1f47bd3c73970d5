# A small stack, to try `moorage import --from-state` on. The cloud is the one that OS_CLOUD names.
terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}
