"""Swift on one directory, with one replica and none of the daemons that walk the disks.

python3 -m openstack_lab.swift rings ACCOUNT_PORT CONTAINER_PORT OBJECT_PORT
python3 -m openstack_lab.swift serve account|container|object
"""

import os
import sys

from swift.common import wsgi
from swift.common.ring import RingBuilder

STATE = "/lab/state/swift"


def rings(*ports):
    os.makedirs(f"{STATE}/disk", exist_ok=True)
    for name, port in zip(("account", "container", "object"), ports, strict=True):
        builder = RingBuilder(part_power=2, replicas=1, min_part_hours=0)
        builder.add_dev({"region": 1, "zone": 1, "ip": "127.0.0.1", "port": int(port), "device": "disk", "weight": 1})
        builder.rebalance()
        builder.get_ring().save(f"{STATE}/{name}.ring.gz")


def serve(name):
    sys.exit(wsgi.run_wsgi(f"/etc/swift/{name}-server.conf", f"{name}-server", verbose=True))


def proxy():
    return wsgi.loadapp("/etc/swift/proxy-server.conf")


if __name__ == "__main__":
    {"rings": rings, "serve": serve}[sys.argv[1]](*sys.argv[2:])
