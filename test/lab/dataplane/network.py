"""One Neutron network that has guests. Its network namespace is their switch, router and load balancer."""

import base64
import json
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from . import configuration

GUEST = Path(__file__).parent.parent / "guest"
SETTINGS = ["net.ipv4.ip_forward=1", "net.ipv4.ip_unprivileged_port_start=0", "net.bridge.bridge-nf-call-iptables=0"]


class Network:
    def __init__(self, root, lab, network_id):
        self.root = Path(root)
        self.lab = lab
        self.id = network_id
        self.name = f"{lab}-{network_id}"
        self.enter = ["nsenter", f"--net=/run/netns/{self.name}"]
        self.haproxy = None

    def guest(self, *args, **env):
        env = {**os.environ, "GUEST_NETWORK": self.name, **env}
        return subprocess.check_output([GUEST, *args], env=env, text=True)

    def run(self, *command, stdin=None):
        return subprocess.check_output([*self.enter, *command], input=stdin, text=True)

    def nft(self, rules):
        self.run("chroot", self.root, "nft", rules)

    def create(self, address):
        self.guest("network", address)
        self.run("sysctl", "--quiet", "--ignore", "--write", *SETTINGS)
        self.nft(configuration.SEEN)

    def remove(self):
        self.balance([], [])
        self.guest("down")

    def route(self, gateway, floating_ips, listeners):
        if gateway and "gateway" not in self.run("ip", "-brief", "link"):
            outer = f"n{self.id[:13]}"
            peer = ["peer", "gateway", "netns", self.name]
            subprocess.check_call(["ip", "link", "add", outer, "up", "master", "bridge0", "type", "veth", *peer])
            self.run("ip", "link", "set", "gateway", "up")
        if gateway:
            self.hold("gateway", {gateway.address, *(each.address for each in floating_ips)})
            # Nothing lies beyond the external network.
            self.run("ip", "route", "replace", "default", "dev", "gateway")
        elif "gateway" in self.run("ip", "-brief", "link"):
            self.run("ip", "link", "delete", "gateway")
        self.hold("bridge0", {each.address for each in listeners})
        self.nft(configuration.translation(gateway, floating_ips))

    def hold(self, device, addresses):
        """Makes these the device's single addresses. The bridge's own, which is a /24, stays."""
        (link,) = json.loads(self.run("ip", "-json", "address", "show", device))
        held = {each["local"] for each in link["addr_info"] if each["prefixlen"] == 32}
        for verb, changed in [("add", addresses - held), ("delete", held - addresses)]:
            for address in changed:
                self.run("ip", "address", verb, f"{address}/32", "dev", device)

    def balance(self, listeners, members):
        stem = f"lab/run/haproxy-{self.id}"
        settings, state = self.root / f"{stem}.cfg", self.root / f"{stem}.state"
        text = configuration.balancing(listeners, members, stem)
        is_running = self.haproxy and self.haproxy.poll() is None
        if not listeners:
            if is_running:
                self.haproxy.terminate()
                self.haproxy.wait()
            for path in self.root.glob(f"{stem}.*"):
                path.unlink()
        elif not is_running:
            settings.write_text(text)
            state.write_text("1\n")  # The format's version, and no members.
            command = ["/usr/sbin/haproxy", "-W", "-db", "-f", f"/{stem}.cfg"]
            self.haproxy = subprocess.Popen([*self.enter, "chroot", "--userspec=65534:65534", self.root, *command])
        elif settings.read_text() != text:
            # As on an amphora, members keep their health, and open connections stay with the old process.
            with socket.socket(socket.AF_UNIX) as statistics:
                statistics.connect(f"/proc/{self.haproxy.pid}/root/{stem}.sock")
                statistics.sendall(b"show servers state\n")
                state.write_text(statistics.makefile().read())
            settings.write_text(text)
            self.haproxy.send_signal(signal.SIGUSR2)

    def boot(self, servers):
        running = set(self.guest("list").split())
        for name in running - {server.id for server in servers}:
            print(f"stopping {name}")
            self.guest("stop", name)
        for server in servers:
            if server.id not in running:
                print(f"booting {server.id} as {server.host_name} at {server.address}")
                self.start(server)

    def start(self, server):
        console = self.root / f"lab/log/consoles/{server.id}.log"
        console.parent.mkdir(exist_ok=True)
        prefix = server.address.rpartition(".")[0]
        if (server.cidr, server.gateway) != (f"{prefix}.0/24", f"{prefix}.1"):
            console.write_text("The lab boots guests only on a /24 whose gateway is .1.\n")
            return
        self.guest("network", server.gateway)
        with tempfile.NamedTemporaryFile(buffering=0) as user_data:
            user_data.write(base64.b64decode(server.user_data))
            self.guest("start", server.id, server.address, user_data.name, server.host_name, GUEST_CONSOLE=console)
