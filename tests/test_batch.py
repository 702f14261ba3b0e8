import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from distributed import LocalCluster

import biotite_mufoldqa as qa
from tests.helpers import MUFOLDQA, rows, wait_until


@pytest.fixture
def targets(files, tmp_path):
    folder = tmp_path / "targets"
    shutil.copytree(files.native.parent, folder / "full")
    shutil.copytree(files.models, folder / "bare")
    (folder / "empty").mkdir()
    return folder


def statuses(outcomes):
    return {outcome.name: outcome.status for outcome in outcomes}


def test_failures_stop_nothing_and_reruns_skip(targets, pool, templates):
    output = targets / "results"
    bare, empty, full = qa.score_batch(targets, output)
    assert "no structure files" in empty.messages[0]
    for outcome, own in ((bare, None), (full, templates)):
        assert outcome.scores == pytest.approx(
            dict(zip(pool.names, qa.assess(pool, own).score))
        )
    (targets / "bare" / "model_01.pdb.gz").unlink()
    assert statuses(qa.score_batch(targets, output)) == {
        "bare": "done",
        "empty": "failed",
        "full": "unchanged",
    }
    assert len(rows((output / "bare.tsv").read_text())) == 39
    assert (
        statuses(qa.score_batch(qa.read_jobs(targets, method="mean"), output))["full"]
        == "done"
    )


def test_a_target_that_now_fails_keeps_no_stale_result(targets, tmp_path):
    qa.score_batch(targets, tmp_path / "out")
    (targets / "full" / "sequence.fasta").write_text(">other\nMKVWWCCHH\n")
    assert statuses(qa.score_batch(targets, tmp_path / "out"))["full"] == "failed"
    assert sorted(file.name for file in (tmp_path / "out").glob("[!.]*")) == [
        "bare.json",
        "bare.tsv",
    ]


def test_a_manifest_row_can_start_with_the_method_mean(targets, tmp_path):
    manifest = targets / "list.csv"
    manifest.write_text("method,target,models\nmean,one,bare\nmedian,two,bare\n")
    with ThreadPoolExecutor(2) as executor:
        outcomes = qa.score_batch(manifest, tmp_path / "out", executor=executor)
    assert [bool(outcome.scores) for outcome in outcomes] == [True, True]


def test_manifest(targets, pool, templates, tmp_path):
    manifest = targets / "list.csv"
    manifest.write_text(
        "Target,Models,Templates,Method,Residues\none,bare,full/templates,s,1-100\ntwo,bare,,mean,\n"
    )
    with ThreadPoolExecutor(2) as executor:
        one, two = qa.score_batch(manifest, tmp_path / "out", executor=executor)
    assert max(one.scores.values()) == pytest.approx(
        qa.mufoldqa_s(pool, templates, residues="1-100").score.max()
    )
    assert max(two.scores.values()) == pytest.approx(qa.consensus(pool).score.max())
    for text, cause in (
        ("target,models\n../up,bare", "file name"),
        ("target,models,colour\na,b,c", "'colour'"),
        ("target,models\na,b\nA,c", "two targets"),
    ):
        manifest.write_text(text)
        with pytest.raises(qa.InputError, match=cause):
            qa.score_batch(manifest, tmp_path / "out")


@dataclass(frozen=True)
class Fatal(qa.Job):
    def run(self, threads=None, progress=False):
        os._exit(1)


def test_a_dying_process_fails_only_its_target(files, tmp_path):
    jobs = [Fatal([], "fatal"), *(qa.Job([files.models], name) for name in "ab")]
    assert statuses(qa.score_batch(jobs, tmp_path, workers=2)) == {
        "fatal": "failed",
        "a": "done",
        "b": "done",
    }


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_dask_gives_the_same_although_a_worker_is_killed(data, tmp_path):
    local = qa.score_batch(data / "pools", tmp_path / "local")
    assert set(statuses(local).values()) == {"done"}
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": tmp_path,
        "silence_logs": 50,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        command = [
            *MUFOLDQA,
            "batch",
            data / "pools",
            "-o",
            tmp_path / "dask",
            "--scheduler",
            cluster.scheduler_address,
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            wait_until(lambda: any((tmp_path / "dask").glob("*.json")))
            os.kill(cluster.workers[0].pid, 9)
            assert len(list((tmp_path / "dask").glob("*.json"))) < len(local)
            summary = rows(process.communicate(timeout=200)[0])
    assert process.returncode == 0 and len(summary) == len(local)
    for outcome in local:
        name = f"{outcome.name}.tsv"
        assert (tmp_path / "dask" / name).read_text() == (
            tmp_path / "local" / name
        ).read_text()
