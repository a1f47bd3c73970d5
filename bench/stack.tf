# The resources of `stack` in workloads.ts.
terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

data "openstack_images_image_v2" "cirros" { name = "cirros" }
data "openstack_compute_flavor_v2" "tiny" { name = "m1.tiny" }
data "openstack_networking_network_v2" "public" { name = "public" }

resource "openstack_networking_network_v2" "web" { name = "web" }

resource "openstack_networking_subnet_v2" "web" {
  name       = "web"
  network_id = openstack_networking_network_v2.web.id
  cidr       = "10.6.0.0/16"
}

resource "openstack_networking_router_v2" "web" {
  name                = "web"
  external_network_id = data.openstack_networking_network_v2.public.id
}

resource "openstack_networking_router_interface_v2" "web" {
  router_id = openstack_networking_router_v2.web.id
  subnet_id = openstack_networking_subnet_v2.web.id
}

resource "openstack_networking_secgroup_v2" "web" {
  name                 = "web"
  delete_default_rules = true
}

resource "openstack_networking_secgroup_rule_v2" "web" {
  count             = 5
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 80 + count.index
  port_range_max    = 80 + count.index
}

resource "openstack_networking_port_v2" "web" {
  count              = 10
  name               = "web-${count.index}"
  network_id         = openstack_networking_network_v2.web.id
  security_group_ids = [openstack_networking_secgroup_v2.web.id]
  fixed_ip { subnet_id = openstack_networking_subnet_v2.web.id }
}

resource "openstack_compute_instance_v2" "web" {
  count     = 10
  name      = "web-${count.index}"
  image_id  = data.openstack_images_image_v2.cirros.id
  flavor_id = data.openstack_compute_flavor_v2.tiny.id
  network { port = openstack_networking_port_v2.web[count.index].id }
}

resource "openstack_networking_floatingip_v2" "web" {
  count      = 2
  pool       = data.openstack_networking_network_v2.public.name
  port_id    = openstack_networking_port_v2.web[count.index].id
  depends_on = [openstack_networking_router_interface_v2.web]
}
