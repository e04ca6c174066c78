"""Real processes that share 30 cameras, as the pods of a StatefulSet do."""

import contextlib
import json
import os
import socket
import subprocess
import time

import grpc
import pytest
from rankmask.v1 import camera_service_pb2 as api
from rankmask.v1.camera_service_pb2_grpc import CameraServiceStub

import rankmask

CAMERAS = {f"cam{number}" for number in range(30)}
SOURCE = "demo://?width=64&height=48&fps=5"
TOKEN = "0123456789abcdef"


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = {}
        # A bound socket that never listens keeps its port from other tests, but not from a server.
        self.sockets = [socket.socket() for _ in range(4)]
        for held in self.sockets:
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            held.bind(("127.0.0.1", 0))
        self.addresses = [f"127.0.0.1:{held.getsockname()[1]}" for held in self.sockets]

    def configure(self, replicas, cameras=CAMERAS):
        """Swaps a link to a new folder, as Kubernetes does for a ConfigMap."""
        server = {"replicas": self.addresses[:replicas], "config_map": "video/rankmask"}
        config = {"server": server, "cameras": dict.fromkeys(cameras, SOURCE)}
        version = self.folder / str(time.monotonic_ns())
        version.mkdir()
        (version / "rankmask.yaml").write_text(json.dumps(config))
        (self.folder / "next").symlink_to(version)
        (self.folder / "next").rename(self.folder / "data")

    def start(self, ordinal):
        command = [os.environ["RANKMASK"], "serve", "--config", self.folder / "data/rankmask.yaml"]
        command += ["--grpc", self.addresses[ordinal], "--http", "127.0.0.1:0"]
        command += ["--state-dir", self.folder / f"state-{ordinal}"]
        variables = {"RANKMASK_REPLICA": f"rankmask-{ordinal}", "RANKMASK_ADMIN_TOKEN": TOKEN}
        process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables)
        self.processes[ordinal] = process
        assert process.stdout.readline()

    def kill(self, ordinal):
        with self.processes.pop(ordinal) as process:
            process.kill()

    def client(self, ordinal):
        return rankmask.Client(self.addresses[ordinal], token=TOKEN)

    def ask(self, ordinal, method, request):
        """As a client that follows no pointers."""
        with grpc.insecure_channel(self.addresses[ordinal]) as channel:
            call = getattr(CameraServiceStub(channel), method)
            reply = call(request, metadata=[("authorization", f"Bearer {TOKEN}")], timeout=60)
            return next(reply) if method == "Subscribe" else reply

    def running(self, ordinal):
        return {c.name for c in self.ask(ordinal, "ListCameras", api.ListCamerasRequest()).cameras}

    def saved(self, ordinal):
        return {path.stem for path in (self.folder / f"state-{ordinal}").glob("*.model")}


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    cluster.configure(3)
    try:
        for ordinal in range(3):
            cluster.start(ordinal)
        yield cluster
    finally:
        for ordinal in list(cluster.processes):
            cluster.kill(ordinal)


def hear(results, cameras, wanted=lambda result: True):
    """Reads until each of the cameras has given a wanted result, and returns all that came."""
    missing, heard = set(cameras), []
    deadline = time.monotonic() + 60
    while missing:
        assert time.monotonic() < deadline, f"nothing came from {missing}"
        heard.append(next(results))
        if wanted(heard[-1]):
            missing.discard(heard[-1].camera)
    return heard


def test_each_camera_runs_once_and_any_address_gives_all(cluster):
    shares = [cluster.running(ordinal) for ordinal in range(3)]
    assert all(shares)
    assert sorted(name for share in shares for name in share) == sorted(CAMERAS)

    with cluster.client(1) as client:
        assert [camera.name for camera in client.cameras()] == sorted(CAMERAS)
        hear(client.results(), CAMERAS)
        hear(client.events(), CAMERAS)
        assert all(client.latest(name).camera == name for name in CAMERAS)
        some = {min(share) for share in shares}
        assert {result.camera for result in hear(client.results(*some), some)} == some
        with pytest.raises(rankmask.RankmaskError, match="no camera named zebra"):
            next(client.results(*some, "zebra"))

    far = min(shares[2])
    watch = [os.environ["RANKMASK"], "watch", far, "--count", "1", "--server", cluster.addresses[0]]
    line = subprocess.check_output(watch, env=os.environ | {"RANKMASK_TOKEN": TOKEN})
    assert json.loads(line)["camera"] == far


def test_other_clients_get_a_pointer_and_edits_are_refused(cluster):
    far = min(cluster.running(2))
    with pytest.raises(grpc.RpcError, match=f"runs on replica 2, at {cluster.addresses[2]}"):
        cluster.ask(0, "GetCamera", api.GetCameraRequest(name=far))
    with pytest.raises(grpc.RpcError, match="call ListReplicas"):
        cluster.ask(0, "Subscribe", api.SubscribeRequest())

    with cluster.client(0) as client:
        for edit in (
            lambda: client.add_camera("new", SOURCE),
            lambda: client.update_camera(far, {"max_fps": 1}),
            lambda: client.remove_camera(far),
        ):
            with pytest.raises(rankmask.RankmaskError, match="edit the ConfigMap video/rankmask"):
                edit()
        client.freeze_model(far)
        assert client.camera(far).frozen


def test_a_killed_replica_returns_with_its_models(cluster, wait_until):
    lost = cluster.running(0)
    wait_until(lambda: cluster.saved(0) == lost)
    outages = []
    with cluster.client(0) as client:
        results = client.results(on_outage=outages.append)
        hear(results, CAMERAS)
        cluster.kill(0)
        hear(results, CAMERAS - lost, lambda _: cluster.addresses[0] in str(outages))
        hear(results, CAMERAS - lost)

        cluster.start(0)
        with contextlib.closing(client.results(*lost)) as fresh:
            assert {result.state for result in hear(fresh, lost)} == {"tracking"}
        hear(results, CAMERAS)


def test_a_fourth_replica_takes_only_its_share(cluster, wait_until):
    before = [cluster.running(ordinal) for ordinal in range(3)]
    with cluster.client(0) as client:
        results = client.results()
        tracking = hear(results, CAMERAS, lambda result: result.state == "tracking")
        sequences = {result.camera: result.sequence for result in tracking}

        cluster.configure(4)
        cluster.start(3)
        moved = cluster.running(3)
        assert 0 < len(moved) < len(CAMERAS) / 2
        wait_until(lambda: [cluster.running(n) for n in range(3)] == [b - moved for b in before])
        for name in CAMERAS - moved:  # They have not even restarted.
            assert client.latest(name).sequence >= sequences[name]
        hear(results, CAMERAS)
        hear(results, CAMERAS)

        cluster.configure(3, CAMERAS | {"added"})
        wait_until(lambda: not cluster.running(3))
        cluster.kill(3)
        hear(results, ["added"])
        hear(results, CAMERAS)
        assert all(client.camera(name).name == name for name in moved)
