import socket
import subprocess
import sys
import threading
from datetime import datetime, timezone
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import rankmask

CHECKOUT = Path(__file__).parents[1]


def with_boxes(results):
    return next(result for result in results if result.boxes and result.state == "tracking")


def error_code(call, *arguments):
    with pytest.raises(rankmask.RankmaskError) as raised:
        call(*arguments)
    return raised.value.code


def test_the_installed_wheel_is_under_test():
    package = Path(rankmask.__file__).parent
    assert CHECKOUT not in package.parents
    assert (package / "py.typed").exists()


def test_masks_agree_with_their_boxes(client):
    result = with_boxes(client.results("demo"))
    assert (result.camera, result.mask.shape, result.mask.dtype) == ("demo", (360, 640), bool)
    assert result.mask.mean() == pytest.approx(result.foreground_ratio)
    assert result.mask.sum() == sum(box.area for box in result.boxes)
    outside = result.mask.copy()
    for left, top, right, bottom in result.xyxy:
        outside[top:bottom, left:right] = False
    assert not outside.any()
    assert abs((datetime.now(timezone.utc) - result.wall_time).total_seconds()) < 60


def test_every_form_gives_the_same_mask(client):
    with_boxes(client.results("demo"))
    while True:
        results = [client.latest("demo", mask_format=f) for f in ("coco_rle", "packed_bits", "png")]
        if results[0].sequence == results[-1].sequence and results[0].boxes:
            break
    for result in results[1:]:
        np.testing.assert_array_equal(result.mask, results[0].mask, strict=True)
    with pytest.raises(ValueError, match="no mask"):
        _ = client.latest("demo", mask_format="none").mask
    with pytest.raises(ValueError, match="use one of"):
        client.results(mask_format="rle")


def test_crops_are_parts_of_the_frame(client):
    result = with_boxes(client.results("demo", frame=True, crops=True))
    left, top, right, bottom = result.xyxy[0]
    difference = result.frame[top:bottom, left:right].astype(int) - result.boxes[0].crop
    assert np.abs(difference).mean() < 10
    assert client.frame("demo", max_width=320).shape == (180, 320, 3)
    assert client.background("demo").shape == (360, 640, 3)


def test_a_slow_reader_gets_the_newest_result_and_the_number_it_missed(client, wait_until):
    results = client.results("demo")
    first = next(results)
    wait_until(lambda: client.latest("demo").sequence >= first.sequence + 10)
    second = next(results)
    assert second.sequence >= first.sequence + 10
    assert second.dropped == second.sequence - first.sequence - 1


def test_leaving_the_loop_ends_the_subscription(client, wait_until):
    for _ in client.results("demo"):
        assert client.camera("demo").subscribers >= 1
        break
    wait_until(lambda: client.camera("demo").subscribers == 0)


def test_closing_ends_a_stream_in_another_thread(client, wait_until):
    seen = []
    reader = threading.Thread(target=seen.extend, args=[client.results("demo")])
    reader.start()
    wait_until(lambda: seen)
    client.close()
    reader.join(60)
    assert not reader.is_alive()


def test_cameras_are_added_changed_and_removed(client):
    defaults = {setting.key: setting.default for setting in client.settings()}
    client.add_camera("yard", "demo://", {"zones": "left: 0,0 0.5,0 0.5,1 0,1"})
    assert [camera.name for camera in client.cameras()] == ["demo", "yard"]
    before = next(client.results("yard"))
    assert list(before.zones) == ["left"]

    key = "solver.sensitivity"
    assert client.update_camera("yard", {key: 0.75}).settings[key] == "0.75"
    assert client.update_camera("yard", clear=key).settings[key] == defaults[key]
    assert error_code(client.update_camera, "yard", {key: 7}) == "INVALID_ARGUMENT"
    client.reset_model("yard")
    assert any(result.epoch != before.epoch for result in islice(client.results("yard"), 50))
    client.freeze_model("yard")
    assert client.camera("yard").frozen

    events = client.events("yard")
    opening = next(events)
    assert (opening.kind, opening.camera, opening.initial) == ("camera_up", "yard", True)
    client.remove_camera("yard")
    assert any(event.kind == "camera_removed" for event in events)
    assert error_code(next, client.results("yard")) == "NOT_FOUND"


def test_a_dead_camera_is_reported(start_server, wait_until):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = start_server("--camera", f"dead=rtsp://127.0.0.1:{deaf.getsockname()[1]}/")
        with rankmask.Client(server.address) as client:
            wait_until(lambda: client.camera("dead").state == "down")
            wait_until(lambda: client.camera("demo").frames_processed)
            outages = []
            results = list(islice(client.results(on_outage=outages.append), 5))
    assert {result.camera for result in results} == {"demo"}
    assert outages[0].camera == "dead" and outages[0].reason


def test_streams_outlive_a_restart(start_server):
    server = start_server()
    outages = []

    def restart(outage):
        if not outage.camera:
            outages.append(outage)
            server.start()

    with rankmask.Client(server.address) as client:
        results = client.results("demo", on_outage=restart)
        next(results)
        server.kill()
        assert next(results).camera == "demo"
    assert len(outages) == 1

    server.kill()
    with rankmask.Client(server.address, reconnect=False) as client:
        assert error_code(next, client.events()) == "UNAVAILABLE"


def test_tokens_and_tls(start_server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    read, admin = "r" * 32, "a" * 32
    settings = {"tls_certificate": certificate, "tls_key": key}
    settings |= {"read_token": read, "admin_token": admin}
    address = start_server(*(f"--set=server.{k}={v}" for k, v in settings.items())).address

    def connect(**options):
        return rankmask.Client(address, ca_file=certificate, **options)

    monkeypatch.setenv("RANKMASK_TOKEN", read + "\r\n")
    assert next(connect().results()).camera == "demo"
    assert error_code(connect().reset_model, "demo") == "PERMISSION_DENIED"
    connect(token=admin).reset_model("demo")
    assert error_code(next, connect(token="wrong").results()) == "UNAUTHENTICATED"
    assert error_code(rankmask.Client(address, tls=True).cameras) == "UNAVAILABLE"


def test_the_example_labels_crops(server):
    example = [sys.executable, CHECKOUT / "examples/detect_crops.py"]
    output = subprocess.check_output([*example, "--server", server.address, "--count", "3"])
    assert [line.split()[0] for line in output.decode().splitlines()] == ["demo"] * 3
