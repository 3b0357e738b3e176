"""deploy/kubernetes, on a real API server with its controllers. No kubelet runs the pods."""

import contextlib
import json
import os
import socket
import urllib.parse
from collections.abc import Iterator

import fleet
import pytest
from harness import BIN, ENDLESS, Json, Sandbox, eventually
from host import ADDRESS, DEPLOY, daemon, fetch, run, succeeds

SERVER = "https://127.0.0.1:6443"

# KEDA itself cannot be installed here. This lets its resource in, and checks none of its fields.
SCALED_OBJECT = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
"""


def get(*what: str) -> Json:
    document: Json = json.loads(run("kubectl", "get", "-ntrawl", "-ojson", *what))
    return document


@pytest.fixture
def cluster(box: Sandbox, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """With every manifest applied."""
    monkeypatch.chdir(box.folder)
    monkeypatch.setenv("HOME", str(box.folder))
    monkeypatch.setenv("KUBECONFIG", "kubeconfig")
    run("openssl", "genrsa", "-out", "accounts.key", "2048")
    (box.folder / "tokens.csv").write_text("secret,admin,1,system:masters\n")
    for setting in (
        f"set-cluster test --server={SERVER} --insecure-skip-tls-verify",
        "set-credentials admin --token=secret",
        "set-context test --cluster=test --user=admin",
        "use-context test",
    ):
        run("kubectl", "config", *setting.split())

    with contextlib.ExitStack() as daemons:

        def start(*command: str) -> None:
            daemons.enter_context(daemon(box.folder / f"{command[0]}.log", *command))

        start("etcd")
        start(
            *("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--cert-dir=."),
            *(f"--advertise-address={ADDRESS}", "--service-cluster-ip-range=10.0.0.0/24"),
            *("--token-auth-file=tokens.csv", f"--service-account-issuer={SERVER}"),
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
        )
        eventually(lambda: succeeds("kubectl", "get", "--raw=/readyz"))
        start("kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false")
        run("kubectl", "apply", "--filename=-", stdin=SCALED_OBJECT)
        run("kubectl", "wait", "--for=condition=established", "crd/scaledobjects.keda.sh")
        for layer in ("base", "gpu", "libtorch", "autoscaling"):
            strictly = ["--validate=strict", "--warnings-as-errors"]
            run("kubectl", "apply", *strictly, "--kustomize", DEPLOY / "kubernetes" / layer)
        yield


def pod_of(name: str) -> Json:
    """As admitted, which takes meeting the namespace's `restricted` security standard."""
    (pod,) = eventually(lambda: get("pods", f"-lapp.kubernetes.io/name=trawl-{name}")["items"])
    spec: Json = pod["spec"]
    return spec


def await_probes(container: Json) -> None:
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    for probe in (value for key, value in container.items() if key.endswith("Probe")):
        if "httpGet" in probe:
            url = f"{ADDRESS}:{ports[probe['httpGet']['port']]}{probe['httpGet']['path']}"
            fetch(url)
        else:
            socket.create_connection((ADDRESS, ports[probe["tcpSocket"]["port"]])).close()


@pytest.mark.parametrize("layer", ["worker", "gpu"])
def test_a_worker_has_scratch_space_on_its_nodes_disk(layer: str) -> None:
    manifest = run("kubectl", "kustomize", DEPLOY / "kubernetes" / layer)
    as_json = ["label", "--local", "--filename=-", "--output=json", "read=yes"]
    pod = json.loads(run("kubectl", *as_json, stdin=manifest))["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    mounts = {mount["mountPath"]: mount["name"] for mount in container["volumeMounts"]}
    assert {"name": mounts["/tmp"], "emptyDir": {}} in pod["volumes"]
    assert "ephemeral-storage" in container["resources"]["requests"]


@pytest.mark.usefixtures("cluster")
def test_every_pod_is_admitted_and_only_the_gpu_worker_asks_for_a_gpu() -> None:
    names = ["coordinator", "worker", "gpu-worker", "libtorch-worker", "prometheus"]
    containers = {name: pod_of(name)["containers"][0] for name in names}
    with_gpu = [n for n, c in containers.items() if "nvidia.com/gpu" in c["resources"]["limits"]]
    assert with_gpu == ["gpu-worker"]
    assert containers["gpu-worker"]["image"] == "trawl-cuda:local"
    assert containers["libtorch-worker"]["image"] == "trawl-libtorch:local"
    assert containers["gpu-worker"]["args"] == [*containers["worker"]["args"], "--device=cuda"]

    (volume,) = (volume for volume in pod_of("prometheus")["volumes"] if "configMap" in volume)
    assert "alerts.yml" in get("configmap", volume["configMap"]["name"])["data"]
    scaler = get("scaledobject", "worker")["spec"]
    assert get("deployment", scaler["scaleTargetRef"]["name"])
    slots = containers["worker"]["resources"]["limits"]["cpu"]
    assert scaler["triggers"][0]["metadata"]["threshold"] == slots


@pytest.mark.usefixtures("cluster")
def test_the_pods_commands_train_pass_their_probes_and_feed_the_scaler(box: Sandbox) -> None:
    query = get("scaledobject", "worker")["spec"]["triggers"][0]["metadata"]["query"]

    def await_demand(runs: int) -> None:
        url = "127.0.0.1:9090/api/v1/query?" + urllib.parse.urlencode({"query": query})

        def demand() -> list[str]:
            answer = json.loads(fetch(url))
            return [series["value"][1] for series in answer["data"]["result"]]

        eventually(lambda: demand() == [str(runs)])

    coordinator, worker = pod_of("coordinator"), pod_of("worker")["containers"][0]
    for _ in range(2):
        run(*coordinator["initContainers"][0]["command"], env={"PATH": f"{BIN}:{os.defpath}"})
    box.start(*coordinator["containers"][0]["command"]).await_log("with TLS")
    await_probes(coordinator["containers"][0])

    def join_as(role: str) -> None:
        token = run(BIN / "trawl-coordinator", "token", "add", role, "--role", role, "--state=.")
        fleet.log_in(box, f"{ADDRESS}:7411", (box.folder / "certificate.pem").read_text(), token)

    settings = box.folder / "prometheus.yml"
    original = (DEPLOY / "prometheus/prometheus.yml").read_text()
    settings.write_text(original.replace("coordinator:", f"{ADDRESS}:"))
    with daemon(box.folder / "prometheus.log", "prometheus", f"--config.file={settings}"):
        join_as("user")
        await_demand(0)
        sweep = box.submit(box.spec({"epochs": ENDLESS}))
        await_demand(1)

        user = dict(box.environment)
        join_as("worker")
        box.start(*worker["command"], *worker["args"])
        box.environment = user
        await_probes(worker)
        fleet.await_training_on_one(box)
        box.submit(box.spec({"epochs": ENDLESS, "neurons": [4, 5]}, name="more"))
        await_demand(3)

        box.trawl("cancel", sweep)
        box.trawl("cancel", "more")
        await_demand(0)
        fleet.assert_trained(box.finish(box.submit(fleet.small_sweep(box, "native"))), "native")
