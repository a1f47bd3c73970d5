"""The texts that nftables and HAProxy are given."""

# Notes who opened a TCP connection, or sent a UDP datagram, to whom. No rule is enforced.
SEEN = """
table bridge seen {
  set connections { type ipv4_addr . ipv4_addr . inet_proto . inet_service; flags dynamic; size 65535; }
  chain note {
    tcp flags & (syn | ack) == syn add @connections { ip saddr . ip daddr . ip protocol . tcp dport }
    ip protocol udp add @connections { ip saddr . ip daddr . ip protocol . udp dport }
  }
  chain from_guests { type filter hook prerouting priority 0; jump note; }
  chain to_guests { type filter hook output priority 0; jump note; }
}
"""


def translation(gateway, floating_ips):
    """A router's NAT. What comes back in by a floating IP is translated too, so that the answer takes the same way."""
    inward = [f"ip daddr {each.address} dnat to {each.fixed}" for each in floating_ips]
    outward = [f'iifname "bridge0" ip saddr {each.fixed} snat to {each.address}' for each in floating_ips]
    if gateway:
        outward.append(f'iifname "bridge0" snat to {gateway.address}')
    return "\n".join(
        [
            "table ip router",
            "delete table ip router",
            "table ip router {",
            *["chain inward { type nat hook prerouting priority dstnat;", *inward, "}"],
            *["chain outward { type nat hook postrouting priority srcnat;", *outward, "}"],
            "}\n",
        ]
    )


def balancing(listeners, members, stem):
    """What matters to a TCP listener in the configuration that Octavia gives an amphora."""
    lines = [
        *["global", "maxconn 1000", "nbthread 1", f"stats socket /{stem}.sock", f"server-state-file /{stem}.state"],
        *["defaults", "mode tcp", "retries 3", "option redispatch", "option allbackups"],
        "load-server-state-from-file global",
    ]
    for each in listeners:
        lines += [
            f"listen {each.id}",
            f"bind {each.address}:{each.port}",
            f"source {each.address}",
            "balance roundrobin",
            f"timeout client {each.client_ms}",
            f"timeout connect {each.connect_ms}",
            f"timeout server {each.member_ms}",
        ]
        if each.allowed:
            lines.append(f"tcp-request connection reject unless {{ src {each.allowed} }}")
        if each.delay:
            lines.append(f"timeout check {each.timeout}s")
            lines.append(f"default-server check inter {each.delay}s rise {each.rise} fall {each.fall}")
        lines += [
            f"server {member.id} {member.address}:{member.port} weight {member.weight}{' backup' * member.backup}"
            for member in members
            if member.pool == each.pool
        ]
    return "\n".join([*lines, ""])
