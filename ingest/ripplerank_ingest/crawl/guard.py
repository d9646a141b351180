"""Keeps the crawler off loopback and private networks, except for the sites that the user named."""

import ipaddress
import socket
from collections.abc import Collection

from aiohttp import AddrInfoType, SocketFactoryType

Endpoint = tuple[str, int]
"""An endpoint is an IP address and a port."""

_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# `is_global` passes these in some Python releases. The last is the host agent of Azure machines.
_ALSO_PRIVATE = [ipaddress.ip_network(net) for net in ("192.0.0.0/24", "3fff::/20", "168.63.129.16/32")]


class PrivateAddress(Exception):
    """A connection was about to be made to a private address that the user did not name."""


def is_public(address: str) -> bool:
    """Return whether an IP address is an ordinary one on the internet."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        wrapped = (
            ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        )
        if wrapped is not None:
            ip = wrapped
        elif ip not in _GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _ALSO_PRIVATE)


def guarded_sockets(named: Collection[Endpoint]) -> SocketFactoryType:
    """Return a socket factory that raises `PrivateAddress` unless the address is public or in `named`.

    It sees the exact address that is about to be connected to, so no other way of writing an address, no redirect and
    no second answer from DNS gets around it.
    """

    def make(info: AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (address, port, *_) = info
        if (address, port) not in named and not is_public(address):
            raise PrivateAddress
        return socket.socket(family, kind, protocol)

    return make
