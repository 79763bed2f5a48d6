import json
import re
import subprocess

import pytest
import yaml

from nivaradi.bot.metrics import Metrics
from nivaradi.plugins.kafka.metrics import KafkaMetrics
from nivaradi.plugins.web.health import measure_requests
from tests.support import ROOT
from tests.support.tools import require_tool
from tests.web.server import shouting

MONITORING = ROOT / "ops/monitoring"
(GROUP,) = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for rule in GROUP["rules"]}
PANELS = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel["targets"]]
MANUAL = (ROOT / "docs/operations.md").read_text(encoding="utf-8")
METRIC = re.compile(r"nivaradi_[a-z_]+")


def promtool(*arguments, stdin=None):
    command = [require_tool("promtool"), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def labels_by_series():
    metrics = Metrics()
    KafkaMetrics(metrics)
    measure_requests(metrics)
    endings = {"counter": ["_total"], "gauge": [""], "histogram": ["_bucket", "_sum", "_count"]}
    return {
        metric._name + ending: {*metric._labelnames, "instance", *["le"] * (ending == "_bucket")}
        for metric in metrics._made.values()
        for ending in endings[metric._type]
    }


@pytest.mark.parametrize("query", [*ALERTS.values(), *TARGETS], ids=lambda q: q.get("alert"))
def test_every_metric_and_label_in_a_query_exists(labels_by_series, query):
    names = METRIC.findall(query["expr"])
    assert names
    available = set().union(*(labels_by_series[name] for name in names))
    groupings = " ".join(re.findall(r"by \((.*?)\)", query["expr"]))
    used = re.findall(r"\w+", groupings) + re.findall(r'(\w+)=~?"', query["expr"])
    used += re.findall(r"{{(?: \$labels\.)?(\w+)", str(query))
    assert set(used) <= available


def test_the_manual_lists_every_metric_and_alert(labels_by_series):
    families = {re.sub(r"_(bucket|sum|count)$", "", name) for name in labels_by_series}
    assert not [name for name in [*families, *ALERTS] if f"`{name}`" not in MANUAL]


def test_prometheus_accepts_its_settings_and_the_rules():
    promtool("check", "config", MONITORING / "prometheus.yaml")


def test_prometheus_accepts_every_query_of_the_dashboard(tmp_path):
    queries = [target["expr"].replace("$__rate_interval", "5m") for target in TARGETS]
    rules = [{"record": f"panel:{n}", "expr": query} for n, query in enumerate(queries)]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules")


def test_prometheus_finds_no_fault_in_a_live_scrape():
    with shouting() as server:
        server.process(texts=["hi", "!flag", "!raise x"])
        promtool("check", "metrics", stdin=server.get("/metrics").text)


# A series' values, minute by minute, in promtool's notation: `5+2x30` is 5, 7, 9 and so on.
HEALTHY = {
    'connector_ready{connector="kafka"}': "0 0 1x30",
    'kafka_lag{topic="comments"}': "900000-9000x30",
    'kafka_records_total{outcome="processed"}': "0+9000x30",
    'kafka_records_total{outcome="failed"}': "0+50x30",
    "messages_total": "0+9000x30",
    'errors_total{kind="stage_failed",stage="correct"}': "0+50x30",
    'workers_lost_total{cause="deadline"}': "0x20 3x10",
    'rejected_total{source="web"}': "0x25 40x5",
    'wait_seconds_bucket{lane="people",le="2.5"}': "0+995x30",
    'wait_seconds_bucket{lane="people",le="5.0"}': "0+1000x30",
    'wait_seconds_bucket{lane="people",le="+Inf"}': "0+1000x30",
}
TROUBLE = {
    "NivaradiDown": {'connector_ready{connector="kafka"}': "1x20 stale"},
    "NivaradiConnectorNotReady": {'connector_ready{connector="kafka"}': "1x20 0x10"},
    "NivaradiKafkaStalled": {
        'kafka_records_total{outcome="processed"}': "7x30",
        'kafka_records_total{outcome="failed"}': "0x30",
    },
    "NivaradiKafkaFallingBehind": {'kafka_lag{topic="comments"}': "100000+9000x30"},
    "NivaradiKafkaRecordsFailing": {'kafka_records_total{outcome="failed"}': "0+200x30"},
    "NivaradiStageFailing": {'errors_total{kind="stage_failed",stage="correct"}': "0+200x30"},
    "NivaradiWorkersDying": {'workers_lost_total{cause="deadline"}': "0+1x30"},
    "NivaradiOverloaded": {'rejected_total{source="web"}': "0+1x30"},
    "NivaradiSlowForPeople": {'wait_seconds_bucket{lane="people",le="2.5"}': "0+900x30"},
}


@pytest.mark.parametrize("alert", [None, *ALERTS])
def test_each_kind_of_trouble_fires_its_own_alert_and_no_other(alert, tmp_path):
    series = HEALTHY | (TROUBLE[alert] if alert else {})
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "30m",
        "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else [],
    }
    case = {
        "interval": "1m",
        "input_series": [{"series": f"nivaradi_{s}", "values": v} for s, v in series.items()],
        "promql_expr_test": [firing],
    }
    suite = {"rule_files": [str(MONITORING / "alerts.yaml")], "tests": [case]}
    (tmp_path / "suite").write_text(json.dumps(suite))
    promtool("test", "rules", tmp_path / "suite")
