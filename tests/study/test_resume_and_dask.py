"""Studies that are killed and resumed, and studies on a real Dask cluster on loopback."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import joblib
import psutil
import pytest
from distributed import Client, LocalCluster
from samples import customers, payments, split_off

from disjunct import run_study
from disjunct.api.problems import python_problem
from disjunct.models.registry import make_treatment
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import PAPER
from disjunct.study.plan import Design, make_plan
from disjunct.study.runner import Execution, run_plan

pytestmark = pytest.mark.slow

STUDY = "study churn.csv --treatments paper --repeats 4 --jobs 1"


@pytest.mark.parametrize("signal", [2, 9], ids=["ctrl-c", "kill"])
def test_an_interrupted_study_keeps_old_results_and_resumes(cli, churn, signal):
    cli(f"{STUDY} --out unbroken")
    cli("study churn.csv --treatments pruned --repeats 1")
    earlier, kept = (
        Path("churn-study/study.json").read_bytes(),
        set(Path().glob("churn-study/.folds/*/*.npz")),
    )
    with subprocess.Popen(
        [sys.executable, "-m", "disjunct", *STUDY.split()], stderr=subprocess.PIPE
    ) as process:
        while (
            process.poll() is None
            and len(set(Path().glob("churn-study/.folds/*/*.npz")) - kept) < 3
        ):
            time.sleep(0.01)
        process.send_signal(signal)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert Path("churn-study/study.json").read_bytes() == earlier
    min(set(Path().glob("churn-study/.folds/*/*.npz")) - kept).write_bytes(b"PK damaged")
    assert "Resuming" in cli(STUDY).err
    for name in ("study.json", "folds.csv", "report.html"):
        assert Path("churn-study", name).read_bytes() == Path("unbroken", name).read_bytes()


def test_folds_of_other_data_or_settings_are_not_reused(cli, churn):
    line = "study churn.csv --treatments pruned --repeats 1"
    cli(line)
    assert "Resuming: 10 of 10" in cli(line).err
    churn.assign(age=churn.age.replace(30, 31)).to_csv("churn.csv", index=False)
    for change in (
        "",
        "--seed 1",
        "--seed 1 --cost-ratio 3",
        "--seed 1 --cost-ratio 3 --nominal age",
    ):
        assert "Resuming" not in cli(f"{line} {change}").err
    assert len(list(Path("churn-study/.folds").iterdir())) == 1


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.xdist_group("dask")
class TestCluster:
    def test_the_commands_give_the_local_results(self, cli, churn, client):
        for line, name in (
            (f"{STUDY} --repeats 1", "study.json"),
            ("paper --datasets haberman", "paper.json"),
        ):
            before = tasks_run(client)
            cli(f"{line} --out here")
            cli(f"{line} --out there --scheduler {client.scheduler.address}")
            assert Path("here", name).read_text() == Path("there", name).read_text()
            assert tasks_run(client) - before == 11  # the table once, and ten folds

    @pytest.mark.parametrize(
        "options",
        [
            "--policy policy.toml --derive --max-rules 6 --weight weight --group customer",
            "--amount owed --protected sex --budget 10% --time day --no-ramps --max-conditions 2",
        ],
    )
    def test_the_options_of_cards_give_the_local_results(self, cli, client, options):
        payments(1_500).to_csv("payments.csv", index=False)
        Path("policy.toml").write_text('[columns.fee]\ndirection = "up"\nrequired = true\n')
        line = f"study payments.csv --treatments scorecard,alerts,boosting --folds 3 {options}"
        cli(f"{line} --repeats 1 --out here")
        before = tasks_run(client)
        cli(f"{line} --repeats 1 --out there --scheduler {client.scheduler.address}")
        assert tasks_run(client) > before
        for name in ("study.json", "folds.csv"):
            assert Path("here", name).read_text() == Path("there", name).read_text()

    def test_joblibs_back_end(self, client):
        data, before = split_off(customers()), tasks_run(client)
        with joblib.parallel_config(backend="dask"):
            spread = run_study(*data, "pruned,smote_enn,cart", folds=4, repeats=1)
        assert tasks_run(client) - before == 5
        assert (
            spread.to_dict()
            == run_study(*data, "pruned,smote_enn,cart", folds=4, repeats=1).to_dict()
        )

    def test_a_worker_killed_midway(self, client):
        problem = python_problem(*split_off(customers()))
        treatments = [make_treatment(name, FitSpec(), problem) for name in PAPER]
        plan = make_plan(problem, treatments, Design(10, 3), FitSpec())
        victim = psutil.Process(next(iter(client.run(lambda: psutil.Process().pid).values())))
        execution = Execution(
            scheduler=client.scheduler.address,
            on_progress=lambda done, _: done == 5 and victim.kill(),
        )
        spread = run_plan(plan, execution)
        assert not victim.is_running() or victim.status() == "zombie"
        assert repr([fold.measures for fold in spread]) == repr(
            [fold.measures for fold in run_plan(plan, Execution())]
        )


def test_an_unreachable_scheduler(cli, churn):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert (
            f"Cannot reach the Dask scheduler at {address}"
            in cli(STUDY, "--scheduler", address, status=2).err
        )


def test_processes_give_what_one_thread_gives(churn):
    one, two = (
        run_study(*split_off(churn), ["scorecard"], folds=5, repeats=4, n_jobs=jobs).to_dict()
        for jobs in (1, 2)
    )
    assert one == two


def test_a_killed_study_leaves_no_process_behind(tmp_path):
    customers().to_csv(tmp_path / "churn.csv", index=False)
    line = "study churn.csv --treatments scorecard --repeats 20 --jobs 2"
    command = [sys.executable, "-m", "disjunct", *line.split()]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as study:
        assert any(note.startswith("Folds:") for note in study.stderr)
        workers = psutil.Process(study.pid).children()
        study.kill()
        study.communicate(timeout=60)  # which waits for all that hold its pipe
    assert len(workers) >= 2
