"""`--cluster`, on workers whose folder holds none of the files."""

import json
import os
import signal
import socket
import sys
from contextlib import chdir

import pytest

from rsacheck.base.running import cluster as pools
from rsacheck.provers.checking import all_scenes

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

FILES = {
    "scenes/base.yaml": """
        worlds: [some, every]
        lexicon: {weak: [some, every], strong: [every]}
        data: {rows: ../tables/*.csv}
    """,
    "scenes/child.yaml": "{extends: base.yaml, parameters: {alpha: 1}}",
    "tables/a.csv": "n\n1\n2\n",
    "tables/b.csv": "n\n4\n",
    "findings.yaml": """
        scene: scenes/child.yaml
        findings:
          implicature: L1(some | weak) == 3/4
          table: sum(row.n for row in rows) == 7
          long: 10^12000 > 1
          law:
            claim: count(worlds) < 3 or count(utterances) < count(rows) or count(words) < 3
            for_scenes: {worlds: 3, words: 3, utterances: 3, length: 2}
            expect: refuted
    """,
    "broken.yaml": "{scene: scenes/bass.yaml, findings: {one: 1 == 1, two: 2 == 2}}",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("elsewhere")):
        local = distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


@pytest.fixture
def both(cli, client, write, tmp_path, monkeypatch):
    """Runs a command on the cluster, and requires the output of one process."""
    for name, text in FILES.items():
        write(text, name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(all_scenes, "_SECONDS_BEFORE_WORKERS", 0)
    assert not any(client.run(os.path.exists, "findings.yaml").values())

    def both(*arguments):
        before = len(client.cluster.scheduler.transition_log)
        shared = cli(*arguments, "--format=json", "--cluster", client.scheduler.address)
        assert len(client.cluster.scheduler.transition_log) > before, shared.output
        alone = cli(*arguments, "--format=json", "--jobs=1")
        assert (shared.exit_code, shared.stdout) == (alone.exit_code, alone.stdout)
        return json.loads(shared.stdout)

    return both


def verdicts(report):
    return [each["verdict"] for each in report["findings"]]


def test_files_and_limits_travel_and_are_never_stale(both, write):
    arguments = "verify", "findings.yaml", "--limit", "digits=30000"
    assert verdicts(both(*arguments)) == ["proved", "proved", "proved", "refuted"]
    write("n\n5\n", "tables/b.csv")
    assert verdicts(both(*arguments))[1] == "refuted"


def test_a_missing_file_is_reported_as_at_home(both):
    assert 'did you mean "base.yaml"' in both("verify", "broken.yaml")["errors"][0]["message"]


def test_mutate(both):
    report = both("mutate", "findings.yaml::implicature", "--sample", 6, "--limit", "digits=30000")
    assert report.get("caught"), report


def test_a_worker_may_be_killed_in_mid_run(both, client, monkeypatch):
    submit, victims = pools.ClusterPool.submit, [*client.run(os.getpid).values()][:1]

    def submit_and_kill(pool, task):
        result = submit(pool, task)
        if task[0] == 10:
            os.kill(victims.pop(), signal.SIGTERM)
        return result

    monkeypatch.setattr(pools.ClusterPool, "submit", submit_and_kill)
    [law] = both("explore", "findings.yaml::law", "--seed", 1)["findings"]
    assert not victims
    assert law["verdict"] == "refuted"
    assert len(law["counterexample"]["scene"]["worlds"]) == 3


def test_another_release_is_refused(cli, client, write, monkeypatch):
    monkeypatch.setattr(pools, "release", lambda: "9.9")
    result = cli("verify", write("findings: {f: 1 == 1}"), "--cluster", client.scheduler.address)
    assert result.exit_code == 2
    assert "but this is rsacheck 9.9" in result.output


def test_a_latecomer_of_another_release_is_refused(client, monkeypatch):
    with pools.connected(client.scheduler.address) as cluster:
        monkeypatch.setattr(pools, "release", lambda: "9.9")
        with pytest.raises(pools.InputError, match=r"this is rsacheck 9\.9"):
            pools.ClusterPool(abs, cluster).submit(-1)()


@pytest.mark.parametrize("address", ["", "nonsense://127.0.0.1:{}", "tcp://127.0.0.1:{}"])
def test_a_bad_address_is_a_plain_error(cli, write, monkeypatch, address):
    monkeypatch.setattr(pools, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = address.format(deaf.getsockname()[1])
        result = cli("verify", write("findings: {f: 1 == 1}"), "--cluster", address)
    assert result.exit_code == 2
    assert "no Dask scheduler answers" in result.output


def test_without_the_extra(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("verify", write("findings: {f: 1 == 1}"), "--cluster", "")
    assert result.exit_code == 2
    assert 'pip install ".[cluster]"' in result.output
