"""Runs a resolved compose file without Docker, inside one sealed set of namespaces.

A network is a bridge, and a service has a network namespace with a leg on each of its networks.
The outer namespace plays the host and the internet: it has an address only on networks that are
not internal, and forwards nothing. This machine's programs stand in for the images.
"""

import os
import shlex
import subprocess
from pathlib import Path

from tests.support import shipped
from tests.support.processes import ROOT, Process, program
from tests.support.sites import eventually

SITE_NAME, SITE_ADDRESS = "site.example", "203.0.113.10"
INITDB = """echo "$POSTGRES_PASSWORD" | initdb --username "$POSTGRES_USER" --pwfile /dev/stdin \
    --auth scram-sha-256 --no-sync --encoding UTF8 --locale C
echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
echo "CREATE DATABASE $POSTGRES_USER" | postgres --single -F postgres
exec "$@" -F -h 0.0.0.0 -k ''"""

# What each image puts before and after a service's command.
IMAGES = {
    "postgres": (["sh", "-ec", INITDB, "sh"], []),
    "redis": ([], ["--dir", "."]),
    "chrislusf/seaweedfs": (["weed"], ["-filer.localSocket=filer", "-s3.localSocket=s3"]),
}


class Topology:
    def __init__(self, config):
        self.services, self.networks = config["services"], config["networks"]
        self.parts = {}
        self._path = os.pathsep.join(
            [os.environ["PATH"], *(str(Path(program(n)).parent) for n in ("initdb", "weed", "ip"))]
        )

    def __enter__(self):
        # When its input closes, however the tests end, all that is inside ends with it.
        command = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork"]
        command += ["--mount-proc", "sh", "-c", "echo && exec cat"]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline(), "The tests need user and network namespaces."
        pid = self._holder.pid
        first = Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()
        self._enter = ["nsenter", "--target", first, "--preserve-credentials"]
        self._enter += ["--user", "--net", "--mount", "--pid", f"--wd={ROOT}"]
        return self

    def __exit__(self, *exception):
        for part in self.parts.values():
            part.close()
        self._holder.communicate(timeout=60)

    def up(self):
        """Like `docker compose up --wait`, with one of each service."""
        script = "\n".join(self._wiring())
        done = self.run(None, "sh", "-ec", script)
        assert done.returncode == 0, done.stderr
        while waiting := self.services.keys() - self.parts.keys():
            healthy = self.parts.keys()
            wave = [n for n in waiting if self.services[n].get("depends_on", {}).keys() <= healthy]
            for name in wave:
                before, after = self._image(name)
                self.start(name, name, *before, *self.services[name]["command"], *after)
            for name in wave:
                self._await_health(name)

    def start(self, label, service, *command):
        self.parts[label] = Process(self._inside(service, command), env={"PATH": self._path})
        self.parts[label].start()

    def run(self, service, *command):
        """Like `docker compose exec`. With None for the service, on the host."""
        command = list(map(str, self._inside(service, command)))
        env = {"PATH": self._path}
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)

    def linkcard(self, service, *arguments):
        return self.run(service, *self._image(service)[0], *arguments)

    def addresses(self, service):
        host = list(self.services).index(service) + 2
        return {net: f"{self._subnet(net)}.{host}" for net in self.services[service]["networks"]}

    def _image(self, name):
        service = self.services[name]
        if "image" in service:
            return IMAGES[service["image"].partition(":")[0]]
        has_browser = service["build"].get("target") == "headless"
        python = shipped.python_with_browser() if has_browser else shipped.python()
        return [python, ROOT / "manage.py"], []

    def _subnet(self, network):
        return f"10.77.{list(self.networks).index(network)}"

    def _await_health(self, name):
        _, *check = self.services[name]["healthcheck"]["test"]
        part = self.parts[name]

        def is_healthy():
            assert part.is_running, f"{name} ended:\n{part.log}"
            return self.run(name, "sh", "-c", '"$@" || ! sleep 0.3', "sh", *check).returncode == 0

        assert eventually(is_healthy, 120), f"{name} is not healthy:\n{part.log}"

    def _wiring(self):
        yield "mount -t tmpfs tmpfs /run; ip link set lo up"
        yield f"echo 0 >/proc/sys/net/ipv4/ip_forward; ip address add {SITE_ADDRESS} dev lo"
        for name, network in self.networks.items():
            yield f"ip link add name {name} up type bridge"
            if not network.get("internal"):
                yield f"ip address add {self._subnet(name)}.1/24 dev {name}"
        for service in self.services:
            yield f"ip netns add {service}; mkdir -p /run/{service}/tmp /run/{service}/volume"
            yield f"echo {shlex.quote(self._hosts(service))} >/run/{service}/hosts"
            ip = f"nsenter --net=/run/netns/{service} ip"
            yield f"{ip} link set lo up"
            for net, address in self.addresses(service).items():
                peer = f"peer name {net} netns {service}"
                yield f"ip link add name v{address} up master {net} type veth {peer}"
                yield f"{ip} address add {address}/24 dev {net}; {ip} link set dev {net} up"
                if not self.networks[net].get("internal"):
                    yield f"{ip} route add default via {self._subnet(net)}.1"

    def _hosts(self, service):
        """As with Docker's DNS: neighbours by name, and the world only from a way out."""
        own = self.addresses(service)
        lines = ["127.0.0.1 localhost"]
        for other in self.services:
            lines += [f"{ip} {other}" for net, ip in self.addresses(other).items() if net in own]
        if not all(self.networks[net].get("internal") for net in own):
            lines.append(f"{SITE_ADDRESS} {SITE_NAME}")
        return "\n".join(lines)

    def _inside(self, name, command):
        if name is None:
            return [*self._enter, *command]
        service, home = self.services[name], f"/run/{name}"
        steps = [f"mount --bind {home}/hosts /etc/hosts", f"cd {home}/volume"]
        if service.get("read_only"):
            steps += ["mount -o remount,bind,ro /", "cd /"]
        for volume in service.get("volumes", []):
            command = [str(word).replace(f"={volume['target']}", "=.") for word in command]
        env = {"HOME": f"{home}/tmp", "TMPDIR": f"{home}/tmp", "PGDATA": f"{home}/volume"}
        env |= service.get("environment", {})
        return [
            *self._enter,
            *("nsenter", f"--net=/run/netns/{name}", "unshare", "--mount"),
            *("sh", "-ec", "\n".join([*steps, 'exec "$@"']), "sh"),
            *("unshare", "--map-user=65534", "--map-group=65534"),
            *("env", *(f"{key}={value}" for key, value in env.items()), *command),
        ]
