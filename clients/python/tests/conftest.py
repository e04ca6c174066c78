"""Runs the real server on loopback. $RANKMASK names the program."""

import json
import os
import subprocess
import time

import pytest

import rankmask


class Server:
    def __init__(self, *options):
        self.options = options
        self.address = "127.0.0.1:0"
        self.start()

    def start(self):
        """Comes back on the same port."""
        command = [os.environ["RANKMASK"], "serve", "--state-dir", "none", "--http", "127.0.0.1:0"]
        command += ["--grpc", self.address, "--camera", "demo=demo://", *self.options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        self.address = json.loads(self.process.stdout.readline())["grpc"]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def start_server():
    servers = []

    def start(*options):
        servers.append(Server(*options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def server():
    server = Server()
    yield server
    server.kill()


@pytest.fixture
def client(server):
    with rankmask.Client(server.address) as client:
        yield client


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "waited too long"
            time.sleep(0.02)

    return wait
