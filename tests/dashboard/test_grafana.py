"""Runs the Grafana dashboard's queries against a real Prometheus that scrapes the service."""

import json
import math
import re
import subprocess
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from rig import READ_TOKEN, SMALL_DEMO, TOKENS, Server, wait_for

ROOT = Path(__file__).parents[2]
RULES = ROOT / "deploy/prometheus/alerts.yaml"
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/rankmask.json").read_text())
QUERIES = [
    pytest.param(target["expr"], id=f"{panel['id']}{target['refId']} {panel['title']}")
    for panel in DASHBOARD["panels"]
    if panel["type"] != "row"
    for target in panel["targets"]
]


@pytest.fixture(scope="module")
def server():
    with Server(*TOKENS, yard=SMALL_DEMO) as server:
        yield server


@pytest.fixture(scope="module")
def ask(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    job = {
        "job_name": "rankmask",
        "authorization": {"credentials": READ_TOKEN},
        "static_configs": [{"targets": [server.address]}],
    }
    config = {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}
    (folder / "config").write_text(json.dumps(config))
    flags = ["--config.file=config", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"]
    log = folder / "log"
    with log.open("w") as sink:
        process = subprocess.Popen(["prometheus", *flags], cwd=folder, stderr=sink)

    def ask(path, **query):
        try:
            return json.load(urlopen(f"http://{address}/api/v1/{path}?{urlencode(query)}"))["data"]
        except HTTPError as error:
            pytest.fail(error.read().decode())

    try:
        wait_for(lambda: "ready to receive" in log.read_text())
        address = wait_for(lambda: re.search(r'"Listening on" address=(\S+)', log.read_text()))[1]
        wait_for(lambda: ask("query", query="rate(rankmask_windows_total[1m]) > 0")["result"])
        yield ask
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("query", QUERIES)
def test_panel_has_data(ask, query):
    query = query.replace("$__rate_interval", "5m").replace("$camera", "yard")
    values = [float(series["value"][1]) for series in ask("query", query=query)["result"]]
    assert values
    assert all(map(math.isfinite, values))


def test_camera_menu_lists_the_cameras(ask):
    (menu,) = (item for item in DASHBOARD["templating"]["list"] if item["name"] == "camera")
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", menu["query"]).groups()
    assert ask(f"label/{label}/values", **{"match[]": metric}) == ["yard"]


# promtool feeds the rules made-up series, so it would not notice a renamed metric or label.
def test_rules_select_series_that_exist(ask):
    selectors = set(re.findall(r"\b(?:rankmask_\w+|up(?={))(?:{[^}]*})?", RULES.read_text()))
    assert len(selectors) > 5
    assert [one for one in selectors if not ask("query", query=one)["result"]] == []
