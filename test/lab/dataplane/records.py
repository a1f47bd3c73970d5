"""What the services have recorded. Their databases are read directly, since polling their APIs would starve them."""

import json
import subprocess
from types import SimpleNamespace

QUERIES = {
    "networks": "SELECT JSON_OBJECT('id', id) FROM neutron.networks",
    # A server has a row for each IPv4 address, with its first port's first.
    "servers": """
        SELECT JSON_OBJECT('id', i.uuid, 'host_name', i.hostname, 'user_data', IFNULL(i.user_data, ''),
            'network', a.network_id, 'address', a.ip_address, 'cidr', s.cidr, 'gateway', s.gateway_ip)
        FROM nova.instances i
        JOIN nova.instance_system_metadata m ON m.instance_uuid = i.uuid AND m.key = 'image_lab_guest'
        JOIN nova.virtual_interfaces v ON v.instance_uuid = i.uuid AND NOT v.deleted
        JOIN neutron.ipallocations a ON a.port_id = BINARY v.uuid
        JOIN neutron.subnets s ON s.id = a.subnet_id AND s.ip_version = 4
        WHERE NOT i.deleted AND i.power_state = 1 ORDER BY v.id, a.ip_address""",
    "gateways": """
        SELECT JSON_OBJECT('network', p.network_id, 'address', a.ip_address)
        FROM neutron.routers r
        JOIN neutron.ports p ON p.device_id = r.id AND p.device_owner = 'network:router_interface'
        JOIN neutron.ipallocations a ON a.port_id = r.gw_port_id ORDER BY r.id""",
    "floating_ips": """
        SELECT JSON_OBJECT('network', p.network_id, 'address', f.floating_ip_address, 'fixed', f.fixed_ip_address)
        FROM neutron.floatingips f JOIN neutron.ports p ON p.id = f.fixed_port_id ORDER BY f.id""",
    "listeners": """
        SELECT JSON_OBJECT('network', v.network_id, 'id', l.id, 'address', v.ip_address, 'port', l.protocol_port,
            'pool', l.default_pool_id, 'client_ms', l.timeout_client_data, 'connect_ms', l.timeout_member_connect,
            'member_ms', l.timeout_member_data,
            'allowed', (SELECT GROUP_CONCAT(cidr SEPARATOR ' ') FROM octavia.listener_cidr WHERE listener_id = l.id),
            'delay', h.delay, 'timeout', h.timeout, 'rise', h.rise_threshold, 'fall', h.fall_threshold)
        FROM octavia.listener l
        JOIN octavia.vip v ON v.load_balancer_id = l.load_balancer_id AND v.ip_address LIKE '%.%'
        LEFT JOIN octavia.health_monitor h ON h.pool_id = l.default_pool_id AND h.provisioning_status <> 'DELETED'
        WHERE l.enabled AND l.provisioning_status <> 'DELETED' AND l.protocol IN ('TCP', 'HTTP', 'HTTPS')
        ORDER BY l.id""",
    "members": """
        SELECT JSON_OBJECT('pool', pool_id, 'id', id, 'address', ip_address, 'port', protocol_port,
            'weight', weight, 'backup', backup)
        FROM octavia.member WHERE enabled AND provisioning_status NOT IN ('PENDING_CREATE', 'DELETED') ORDER BY id""",
}


def read(root):
    """Returns a list of rows under each name in QUERIES."""
    script = "".join(f"SELECT '{name}';{query};" for name, query in QUERIES.items())
    client = ["mariadb", "--no-defaults", "--socket=/lab/run/mariadb.sock", "--user=root", "--raw", "-BN"]
    output = subprocess.check_output(["chroot", root, *client], input=script, text=True)
    tables = {}
    for line in output.splitlines():
        if line in QUERIES:
            rows = tables[line] = []
        else:
            rows.append(SimpleNamespace(**json.loads(line)))
    return SimpleNamespace(**tables)
