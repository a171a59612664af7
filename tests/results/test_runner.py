import asyncio
import contextlib
import math
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import rtsim
from rtsim.execution import dispatch, experiment
from rtsim.execution import executors as pools
from rtsim.execution import serialization as parcels
from rtsim.execution.options import RunOptions
from rtsim.execution.runner import Runner
from rtsim.execution.trial import Trial, simulated
from rtsim.results.sample import Sample
from rtsim.results.saving import encode_run
from rtsim.results.verdicts.evidence import EVENTS_OF_UNIT_EFFORT
from rtsim.simulation.run import SimulationModel, run_once
from tests.results.scenarios import loop, service


@pytest.fixture
def eager(monkeypatch):
    """Starts workers for any work."""
    monkeypatch.setattr(pools, "SECONDS_WORTH_A_FORK", -1)
    monkeypatch.setattr(pools, "_SECONDS_WORTH_AN_INTERPRETER", -1)


def summary(**keys):
    return rtsim.simulate(service(), replications=4, **keys).to_dict(detail=True)


def test_one_seed_gives_one_result_on_any_workers(eager):
    alone = summary(jobs=1)
    with ThreadPoolExecutor(2) as threads:
        assert summary(jobs=2) == summary(jobs=3) == summary(executor=threads) == alone
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("seconds", [100, -1])
def test_bundles_give_the_same_result_whole_or_cut_short(eager, monkeypatch, seconds):
    sizes, submit = [], pools.Pool.submit
    monkeypatch.setattr(pools.Pool, "submit", lambda *given: sizes.append(len(given[2])) or submit(*given))
    monkeypatch.setattr(parcels, "SECONDS_A_BUNDLE", seconds)
    alone = rtsim.simulate(service(), replications=20, jobs=1).to_dict(detail=True)
    # Threads see the patches. A worker process does only if it was forked.
    monkeypatch.setattr(pools.Pool, "workers", 2)
    with ThreadPoolExecutor(2) as threads:
        shared = rtsim.simulate(service(), replications=20, executor=threads).to_dict(detail=True)
    assert shared == alone
    assert max(sizes) > 1
    assert (sum(sizes) > 20) == (seconds < 0)


def test_a_process_with_other_threads_is_not_forked(eager, monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(summary, jobs=2).result() == summary(jobs=1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_native_librarys_thread_rules_out_a_fork_and_numpys_do_not():
    script = textwrap.dedent("""
            import _thread, time, numpy
            from rtsim.execution.executors import _forks_safely

            print(_forks_safely())
            _thread.start_new_thread(time.sleep, (60,))
            print(_forks_safely())
        """)
    done = subprocess.run([sys.executable, "-W", "always"], input=script, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["True", "False"], "")


def test_a_call_works_inside_a_running_event_loop():
    async def as_in_a_notebook():
        return summary(jobs=1)

    assert asyncio.run(as_in_a_notebook()) == summary(jobs=1)


def test_ctrl_c_stops_a_run_inside_a_running_event_loop():
    def interrupt(cluster):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        yield cluster.env.timeout(1)

    async def as_in_a_notebook():
        rtsim.simulate(service(duration="90d"), scripts=[interrupt], jobs=1)

    with contextlib.closing(asyncio.new_event_loop()) as loop, pytest.raises(KeyboardInterrupt):
        loop.run_until_complete(as_in_a_notebook())


def test_a_time_limit_stops_a_run_halfway():
    with pytest.raises(dispatch.TimeLimitError):
        Runner(jobs=1).drive(simulated(service(duration="90d"), RunOptions()), seconds=0.05)


def test_replications_differ_and_add_up():
    result = rtsim.simulate(service(), replications=3)
    jobs = [run.measurements.clients["users"].replicas.popitem()[1].response.count for run in result.runs]
    assert len(set(jobs)) == 3
    assert rtsim.simulate(service(), replications=3).clients["users"].jobs == sum(jobs)


def test_the_runs_of_a_trial_share_one_model(monkeypatch):
    built = []
    monkeypatch.setattr(
        experiment, "SimulationModel", lambda *given, **keys: built.append(given) or SimulationModel(*given, **keys)
    )
    shared = rtsim.simulate(service(), replications=3, effort=0, jobs=1)
    assert len(built) == 1
    assert encode_run(shared.runs[2]) == encode_run(run_once(shared.scenario, 2))


def test_small_work_starts_no_workers(monkeypatch):
    monkeypatch.setattr(pools, "local_pool", None)
    monkeypatch.setattr(dispatch, "time", type("Still", (), {"monotonic": staticmethod(lambda: 0)}))
    assert rtsim.simulate(loop(), replications=4).replications == 4


def test_a_script_without_a_guard_may_define_its_own_policy():
    script = textwrap.dedent("""
            import rtsim
            from rtsim.execution import executors as pools
            from tests.results.scenarios import service

            class Last:
                def score(self, pod, node):
                    return 100 * (node.name == "host-1")

            pools.SECONDS_WORTH_A_FORK = -1
            print(set(rtsim.simulate(service(), placement=Last(), replications=2, jobs=2).placement.values()))
        """)
    done = subprocess.run([sys.executable], input=script, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("{'host-1'}\n", 0), done.stderr


def test_a_dead_worker_is_reported(eager):
    def die(cluster):
        os.kill(os.getpid(), signal.SIGKILL)
        yield

    with pytest.raises(ChildProcessError, match="worker process died"):
        rtsim.simulate(loop(), replications=2, jobs=2, scripts=[die])
    assert not multiprocessing.active_children()


def test_bad_input_on_a_worker_keeps_its_message(eager):
    with pytest.raises(rtsim.InputError, match="did you mean 'binpack'"):
        rtsim.simulate(service(), replications=2, jobs=2, placement="binpak")


@pytest.mark.parametrize(
    "keys",
    [
        {"replications": 0},
        {"replications": 1.5},
        {"jobs": 0},
        {"executor": 3},
        {"executor": ""},
        {"replications": 4, "max_replications": 2},
    ],
)
def test_bad_arguments_are_refused(keys):
    with pytest.raises(rtsim.InputError):
        rtsim.simulate(loop(), **keys)


def test_verdicts_make_further_runs_within_their_effort_and_the_tables_keep_to_the_stated_ones():
    scenario = service(nodes=[{"name": "host", "cpus": 2}], objectives=[{"of": "users", "p99.9": "1s"}])
    none, some = (rtsim.simulate(scenario, effort=effort, jobs=1) for effort in (0, 0.01))
    assert (none.verdict, none.events, none.objectives[0].open) == ("undecided", 0, True)
    assert some.verdict == "met" and 0 < some.events <= 0.01 * EVENTS_OF_UNIT_EFFORT
    assert some.clients["users"].to_dict() == none.clients["users"].to_dict()
    assert rtsim.simulate(scenario, effort=0, max_replications=256, jobs=1).verdict == "met"


def test_a_miss_can_end_the_further_runs():
    scenario = service(nodes=[{"name": "host", "cpus": 2}], objectives=[{"of": "users", "p99.9": "1s", "p50": "1us"}])
    with Runner(jobs=1) as batch:
        early, late = batch.run([Trial(scenario, stop_at_miss=stop) for stop in (True, False)])
    assert (early.verdict, late.verdict) == ("missed", "missed") and early.events < late.events


def test_a_verdict_is_given_up_once_it_is_foreseen_to_outlast_the_patience():
    def judged(p99):
        scenario = mm1.replace(objectives=[{"of": "app/serve", "p99": p99}])
        with Runner(jobs=1) as batch:
            return batch.run([Trial(scenario, effort=0.2, patience=patience) for patience in (0.01, math.inf)])

    task = {"name": "serve", "rate": "800/s", "work": {"exponential": "1ms"}}
    mm1 = rtsim.Scenario(nodes=[{"name": "n", "cpus": 1}], workloads=[{"name": "app", "tasks": [task]}])
    # The true p99 is 23.03 ms.
    hasty, patient = judged("23.1ms")
    assert hasty.verdict == "undecided" and hasty.events < 0.02 * EVENTS_OF_UNIT_EFFORT < patient.events
    assert [result.verdict for result in judged("40ms")] == ["met", "met"]


def test_a_run_that_keeps_less_detail_has_the_same_figures():
    scenario = rtsim.resolve(service())
    whole, brief = (SimulationModel(scenario, detailed=names).run() for names in (None, ("users",)))
    assert len(encode_run(brief)) < 0.8 * len(encode_run(whole))
    (users, serve), (brief_users, brief_serve) = (Sample(scenario, [run]).series.values() for run in (whole, brief))
    assert brief_users.to_dict() == users.to_dict()
    assert (brief_serve.response.to_dict(), brief_serve.execution.mean) == (
        serve.response.to_dict(),
        serve.execution.mean,
    )
    assert (brief_serve.window_counts("jobs") == serve.window_counts("jobs")).all()


def test_one_boot_can_be_judged_alone():
    scenario = service(objectives=[{"of": "users", "p50": "50ms"}])
    with Runner(jobs=1) as batch:
        four, alone = batch.run([Trial(scenario, replications=4), Trial(scenario, first_replication=3, boots=0)])
    encoded = [encode_run(run) for run in four.runs]
    assert [encoded.index(encode_run(run)) for run in alone.runs] == [3]
    assert alone.verdict == "met" and "in one boot" in alone.objectives[0].basis


def test_one_draw_of_random_phases_gets_a_warning_where_no_verdict_draws_more():
    assert "1 draw" in rtsim.simulate(loop({"offset": "random"})).warnings[0]
    assert not rtsim.simulate(loop({"offset": "random"}, objectives=[{"of": "app/loop", "p50": "5ms"}])).warnings


def reused(folder, scenario, **keys):
    with Runner(keep_runs=folder) as batch:
        result = rtsim.simulate(scenario, replications=2, executor=batch, **keys)
    return batch.reused, result.to_dict(detail=True)


def test_kept_runs_are_reused_only_for_the_same_work(tmp_path, monkeypatch):
    count, first = reused(tmp_path, service())
    assert count == 0
    assert reused(tmp_path, service()) == (2, first)
    assert reused(tmp_path, service(seed=2))[0] == 0
    assert reused(tmp_path, service(rate="101/s"))[0] == 0
    assert reused(tmp_path, service(), balancer="round-robin")[0] == 0
    monkeypatch.setattr(rtsim, "__version__", "99")
    assert reused(tmp_path, service())[0] == 0


def test_runs_of_a_users_code_are_not_kept(tmp_path):
    reused(tmp_path / "runs", service(), placement=lambda pod, node: 0)
    assert not list((tmp_path / "runs").iterdir())


def test_a_damaged_run_is_made_again(tmp_path):
    _, first = reused(tmp_path, service())
    damaged = next(tmp_path.glob("*.run"))
    damaged.write_bytes(damaged.read_bytes()[:-20])
    assert reused(tmp_path, service()) == (1, first)


def test_an_interrupted_batch_resumes_and_leaves_nothing_behind(cache, monkeypatch):
    whole, run = summary(jobs=1), SimulationModel.run

    def until_the_third(model, replication, **keys):
        if replication == 2:
            raise KeyboardInterrupt
        return run(model, replication, **keys)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="Kept 2 finished runs"):
        patch.setattr(SimulationModel, "run", until_the_third)
        summary(jobs=1)
    with Runner() as batch:
        assert summary(executor=batch) == whole
    assert (batch.reused, list(cache.iterdir())) == (2, [])


def test_waiting_runs_cannot_fill_the_disk(cache, monkeypatch):
    monkeypatch.setattr("rtsim.execution.cache._FIRST_BYTES", 1)
    monkeypatch.setattr("rtsim.execution.cache._BYTES_A_SECOND", 0)
    with pytest.raises(KeyboardInterrupt, match="Kept 1 finished run"), Runner(jobs=1) as batch:
        summary(executor=batch)
        raise KeyboardInterrupt
    assert len(list(cache.iterdir())) == 1


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_no_worker_outlives_the_command(tmp_path, stop, status):
    paths = []
    for name, duration in (("short", "1s"), ("endless", "10d")):
        paths.append(tmp_path / f"{name}.json")
        paths[-1].write_text(service(duration=duration).model_dump_json(exclude_unset=True))
    words = ["compare", "scenarios", *paths, "--jobs", "2", "--replications", "2", "--keep-runs", tmp_path / "runs"]
    (scratch := tmp_path / "scratch").mkdir()
    how = {"stderr": subprocess.PIPE, "text": True, "env": os.environ | {"TMPDIR": str(scratch)}}
    with subprocess.Popen([sys.executable, "-m", "rtsim", *words], **how) as command:
        try:
            while len(list(tmp_path.glob("runs/*"))) < 2 and command.poll() is None:
                time.sleep(0.05)
            command.send_signal(stop)
            # The pipe closes only when every worker has gone too.
            said = command.communicate(timeout=60)[1]
        finally:
            command.kill()
    assert command.returncode == status
    assert stop == signal.SIGKILL or said.strip().startswith("Interrupted. Kept 2 finished runs")
    assert stop == signal.SIGKILL or reused(tmp_path / "runs", service())[0] == 2
    assert not list(scratch.iterdir())
