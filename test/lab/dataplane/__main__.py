"""python3 -m dataplane CHROOT LAB_NAMESPACE, as root, in that network namespace."""

import subprocess
import sys
import time
from pathlib import Path

from . import records
from .network import Network


def follow(root, lab, networks, recorded):
    """A network is made for its first guest, and lasts as long as Neutron has it."""
    servers = {}
    for row in recorded.servers:
        servers.setdefault(row.id, row)
    for server in servers.values():
        if server.network not in networks:
            network = Network(root, lab, server.network)
            network.create(f"{server.address.rpartition('.')[0]}.1")
            networks[server.network] = network

    for network_id, network in list(networks.items()):
        if all(each.id != network_id for each in recorded.networks):
            network.remove()
            del networks[network_id]
            continue
        gateways, floating_ips, listeners, guests = (
            [row for row in rows if row.network == network_id]
            for rows in (recorded.gateways, recorded.floating_ips, recorded.listeners, servers.values())
        )
        network.route(next(iter(gateways), None), floating_ips, listeners)
        network.balance(listeners, recorded.members)
        network.boot(guests)


def main(root, lab):
    existing = [path.name.removeprefix(f"{lab}-") for path in Path("/run/netns").glob(f"{lab}-*")]
    networks = {each: Network(root, lab, each) for each in existing}
    followed = None
    while True:
        try:
            recorded = records.read(root)
            if recorded != followed:
                follow(root, lab, networks, recorded)
                followed = recorded
        except (subprocess.CalledProcessError, OSError) as error:
            print(f"will try again: {error}")
        time.sleep(1)


main(*sys.argv[1:])
