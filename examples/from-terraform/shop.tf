resource "openstack_networking_network_v2" "shop" {
  name = "shop"
}

resource "openstack_networking_subnet_v2" "shop" {
  name       = "shop"
  network_id = openstack_networking_network_v2.shop.id
  cidr       = "10.0.2.0/24"
}

resource "openstack_networking_secgroup_v2" "web" {
  name = "web"
}

resource "openstack_networking_secgroup_rule_v2" "http" {
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 80
  port_range_max    = 80
}

resource "openstack_networking_port_v2" "web" {
  name               = "web"
  network_id         = openstack_networking_network_v2.shop.id
  security_group_ids = [openstack_networking_secgroup_v2.web.id]
  fixed_ip {
    subnet_id = openstack_networking_subnet_v2.shop.id
  }
}

resource "openstack_compute_instance_v2" "web" {
  name        = "web"
  image_name  = "cirros"
  flavor_name = "m1.tiny"
  network {
    port = openstack_networking_port_v2.web.id
  }
}

resource "openstack_blockstorage_volume_v3" "data" {
  name = "data"
  size = 1
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = openstack_compute_instance_v2.web.id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}

resource "openstack_lb_loadbalancer_v2" "shop" {
  name          = "shop"
  vip_subnet_id = openstack_networking_subnet_v2.shop.id
}

resource "openstack_lb_pool_v2" "shop" {
  name            = "shop"
  loadbalancer_id = openstack_lb_loadbalancer_v2.shop.id
  protocol        = "TCP"
  lb_method       = "ROUND_ROBIN"
}

resource "openstack_lb_member_v2" "backend" {
  count         = 2
  name          = "backend-${count.index}"
  pool_id       = openstack_lb_pool_v2.shop.id
  address       = "10.0.2.${count.index + 200}"
  protocol_port = 80
}
