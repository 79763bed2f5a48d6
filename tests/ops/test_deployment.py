"""No container is run here. These hold the files to their schemas, and to the product."""

import json
import re
import subprocess
import sys
import tomllib

import kubernetes_validate
import pytest
import yaml

from nivaradi.bot.config import sections
from nivaradi.plugins.kafka.settings import KafkaSettings
from tests.support import ROOT, environment, free_port
from tests.web.server import shouting

OPS = ROOT / "ops"
DOCKERFILE = (OPS / "container/Dockerfile").read_text()
SERVICES = yaml.safe_load((OPS / "compose.yaml").read_text())["services"]
KUBERNETES = {
    resource["kind"]: resource
    for path in (OPS / "kubernetes").iterdir()
    for resource in yaml.safe_load_all(path.read_text())
}
POD = KUBERNETES["Deployment"]["spec"]["template"]["spec"]


def test_every_variable_named_is_a_setting():
    known = {
        f"NIVARADI_{name}__{key}".upper()
        for name, section in sections().items()
        for key in section.model_fields
    }
    files = [*OPS.glob("kubernetes/*"), OPS / "compose.yaml", OPS / "container/Dockerfile"]
    files += [ROOT / "docs/http.md", ROOT / "docs/operations.md"]
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    assert set(re.findall(r"NIVARADI_\w+__\w+", text)) <= known


def test_the_image_and_the_pod_run_as_one_user_who_is_not_root():
    (user,) = re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)
    assert int(user) == POD["securityContext"]["runAsUser"] != 0


def test_the_image_is_built_from_every_folder_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]}
    rules = (OPS / "container/Dockerfile.dockerignore").read_text().splitlines()
    included = {rule[1:] for rule in rules if rule.startswith("!")}
    assert needed <= included
    assert all((ROOT / name).exists() for name in included)


def test_the_images_health_check_and_the_pods_probes_work_on_a_live_server():
    _, *arguments = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.MULTILINE)[1])

    def health_check(port):
        variables = environment(web__port=port)
        return subprocess.run([sys.executable, *arguments], env=variables).returncode

    with shouting() as server:
        assert (health_check(server.port), health_check(free_port())) == (0, 1)
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert server.get(POD["containers"][0][probe]["httpGet"]["path"]).status == 200


def test_the_compose_file_fits_its_schema():
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    subprocess.run([*check, OPS / "compose.yaml"], check=True)


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_mounts_files_that_exist_and_publishes_on_loopback(name):
    sources = [volume.split(":")[0] for volume in SERVICES[name]["volumes"]]
    assert all((OPS / source).is_file() for source in sources if source.startswith("."))
    assert all(port.startswith("127.0.0.1:") for port in SERVICES[name]["ports"])


@pytest.mark.parametrize("kind", ["Deployment", "Service", "PodDisruptionBudget"])
def test_a_kubernetes_resource_fits_its_schema(kind):
    kubernetes_validate.validate(KUBERNETES[kind], "1.34", strict=True)


def test_the_scaler_watches_the_group_that_the_pods_join():
    scaler = KUBERNETES["ScaledObject"]["spec"]
    watched, defaults = scaler["triggers"][0]["metadata"], KafkaSettings()
    assert scaler["scaleTargetRef"]["name"] == KUBERNETES["Deployment"]["metadata"]["name"]
    assert (watched["consumerGroup"], watched["topic"]) == (defaults.group, *defaults.topics)
    (variables,) = KUBERNETES["Kustomization"]["configMapGenerator"]
    brokers = f"NIVARADI_KAFKA__BOOTSTRAP_SERVERS={watched['bootstrapServers']}"
    assert brokers in variables["literals"]
