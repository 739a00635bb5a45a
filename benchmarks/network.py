"""Simulates machines on this one: a network namespace for each, joined by a switch that delays and counts packets.

It needs Linux and root. The namespaces reach each other and nothing else.
As a program it stands in for ssh: network.py NAME ADDRESS COMMAND...
"""

import fcntl
import os
import select
import struct
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import which

SUBNET = "192.0.2"  # Reserved for examples.
PACKET_BYTES = 65_000  # Large packets keep the switch's share of the cores small.


def is_possible() -> bool:
    return os.geteuid() == 0 and Path("/dev/net/tun").exists() and which("ip") is not None


@dataclass
class Network:
    name: str
    machines: int
    seconds: float  # One way.
    bytes_per_second: float  # Into each machine.
    sent: int = 0
    closed: bool = False

    def launcher(self) -> list[object]:
        """Starts one process of Open MPI on each machine. They talk over TCP."""
        hosts = ",".join(f"{SUBNET}.{number + 1}" for number in range(self.machines))
        settings = {
            "plm_rsh_agent": f"{sys.executable} {__file__} {self.name}",
            "btl": "self,tcp",
            "btl_tcp_if_include": f"{SUBNET}.0/24",
            "oob_tcp_if_include": f"{SUBNET}.0/24",
            "mpi_yield_when_idle": "1",  # The machines share their cores with each other and with the switch.
        }
        options = [word for setting in settings.items() for word in ("--mca", *setting)]
        first = ["ip", "netns", "exec", f"{self.name}-{SUBNET}.1"]
        return [*first, "mpirun", "--allow-run-as-root", "--bind-to", "none", "--host", hosts, *options]

    def switch(self, ports: list[int]) -> None:
        queues: list[deque[tuple[float, bytes]]] = [deque() for _ in ports]
        free_at = [0.0] * len(ports)
        while not self.closed:
            next_due = min((queue[0][0] for queue in queues if queue), default=time.monotonic() + 0.1)
            for port in select.select(ports, [], [], max(next_due - time.monotonic(), 0))[0]:
                packet = os.read(port, PACKET_BYTES)
                to = packet[19] - 1  # The last byte of an IPv4 destination.
                if packet[0] >> 4 == 4 and 0 <= to < len(ports):
                    self.sent += len(packet)
                    free_at[to] = max(free_at[to], time.monotonic()) + len(packet) / self.bytes_per_second
                    queues[to].append((free_at[to] + self.seconds, packet))
            for port, queue in zip(ports, queues, strict=True):
                while queue and queue[0][0] <= time.monotonic():
                    os.write(port, queue.popleft()[1])


def _ip(*words: object) -> None:
    subprocess.run(["ip", *map(str, words)], check=True)


@contextmanager
def connected(machines: int, seconds: float, bytes_per_second: float) -> Iterator[Network]:
    network = Network(f"crowdsage{os.getpid()}", machines, seconds, bytes_per_second)
    with ExitStack() as cleanup:
        ports = []
        for number in range(machines):
            address, device = f"{SUBNET}.{number + 1}", f"cs{os.getpid()}n{number}"
            space = f"{network.name}-{address}"
            _ip("netns", "add", space)
            cleanup.callback(_ip, "netns", "delete", space)
            ports.append(os.open("/dev/net/tun", os.O_RDWR))
            cleanup.callback(os.close, ports[-1])
            set_interface, bare_ip_packets = 0x400454CA, 0x1001  # TUNSETIFF, and IFF_TUN with IFF_NO_PI.
            fcntl.ioctl(ports[-1], set_interface, struct.pack("16sH22x", device.encode(), bare_ip_packets))
            _ip("link", "set", device, "netns", space)
            _ip("-n", space, "address", "add", f"{address}/24", "dev", device)
            _ip("-n", space, "link", "set", device, "mtu", PACKET_BYTES, "up")
            _ip("-n", space, "link", "set", "lo", "up")
        switch = threading.Thread(target=network.switch, args=(ports,))
        switch.start()
        try:
            yield network
        finally:
            network.closed = True
            switch.join()


def main() -> None:
    name, address, *command = sys.argv[1:]
    script = f"hostname machine{address.rpartition('.')[2]} && {' '.join(command)}"
    os.execvp("ip", ["ip", "netns", "exec", f"{name}-{address}", "unshare", "--uts", "sh", "-c", script])


if __name__ == "__main__":
    main()
