"""Which broken streams are opened again, against a stand-in that fails when it is told to."""

import concurrent.futures
import itertools

import grpc
import pytest
from rankmask.v1 import camera_service_pb2 as api
from rankmask.v1 import camera_service_pb2_grpc as service

import rankmask


class ExhaustedServer(service.CameraServiceServicer):
    """Ends each stream with RESOURCE_EXHAUSTED, after one event unless it `refuses`."""

    def __init__(self, is_replica):
        self.is_replica = is_replica
        self.refuses = False
        self.streams = 0
        self.server = grpc.server(concurrent.futures.ThreadPoolExecutor(2))
        service.add_CameraServiceServicer_to_server(self, self.server)
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def ListReplicas(self, request, context):
        return api.ListReplicasResponse(replicas=[{"address": self.address}])

    def WatchEvents(self, request, context):
        if self.is_replica and not request.this_replica:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "call ListReplicas")
        self.streams += 1
        if not self.refuses:
            event = {"camera": f"stream{self.streams}", "kind": "EVENT_KIND_CAMERA_UP"}
            yield api.WatchEventsResponse(event=event)
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "no room")


@pytest.fixture(params=[False, True], ids=["alone", "replica"])
def exhausted(request):
    stand_in = ExhaustedServer(request.param)
    yield stand_in
    stand_in.server.stop(None).wait()


def test_a_stream_that_the_server_sheds_is_opened_again(exhausted):
    outages = []
    with rankmask.Client(exhausted.address) as client:
        events = itertools.islice(client.events(on_outage=outages.append), 2)
        assert [event.camera for event in events] == ["stream1", "stream2"]
    assert len(outages) == 1
    assert "no room" in outages[0].reason


def test_a_stream_that_the_server_refuses_raises(exhausted):
    exhausted.refuses = True
    with (
        rankmask.Client(exhausted.address) as client,
        pytest.raises(rankmask.RankmaskError, match="RESOURCE_EXHAUSTED"),
    ):
        next(client.events())
    assert exhausted.streams == 1


def test_a_shed_stream_raises_without_reconnect(exhausted):
    with rankmask.Client(exhausted.address, reconnect=False) as client:
        events = client.events()
        assert next(events).camera == "stream1"
        with pytest.raises(rankmask.RankmaskError, match="RESOURCE_EXHAUSTED"):
            next(events)
