import itertools
import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import rtsim
from rtsim import InputError, Node, Scenario
from rtsim.cli.main import main
from rtsim.planning.search.growth import grown


def machine(name, price, cpus=1, speed=1.0, **others):
    return Node(name=name, price=price, cpus=cpus, speed=speed, **others)


def loops(replicas, work="3ms", name="loop", task=(), **others):
    job = {"name": "job", "policy": "fifo", "priority": 50, "period": "10ms", "work": work, **dict(task)}
    return {"name": name, "replicas": replicas, "cpu_request": "100m", "tasks": [job], **others}


def periodic(*workloads, **others):
    objectives = [{"of": f"{one['name']}/job", "miss_ratio": 0} for one in workloads if one["tasks"]]
    return Scenario(**{"duration": "200ms", "workloads": workloads, "objectives": objectives} | others)


def service(rate, p99, replicas=1, **others):
    return Scenario(
        workloads=[{"name": "api", "replicas": replicas, "tasks": [{"name": "serve", "work": {"exponential": "1ms"}}]}],
        clients=[{"name": "users", "rate": f"{rate}/s", "calls": ["api"]}],
        objectives=[{"of": "users", "p99": p99}],
        **{"duration": "20s", "warmup": "1s"} | others,
    )


def survives(scenario, catalog, survive="node", **options):
    """Kubernetes' own outage is excused."""
    return plan(scenario, catalog, survive=survive, max_outage=survive and "10min", **options)


def plan(scenario, catalog, **options):
    return rtsim.plan(scenario, catalog, **{"quick": True, "jobs": 1} | options)


def test_mm1_buys_the_slowest_machine_that_the_formula_allows():
    # p99 = ln(100) / (1000 speed - 500), which is 10 ms at a speed of 0.96.
    catalog = [machine(f"s{speed}", 100 * speed, speed=speed) for speed in (0.4, 0.7, 0.88, 1.05, 1.5)]
    answer = plan(service(500, "10ms"), catalog, quick=False)
    assert (answer.nodes, answer.cost, answer.exhaustive) == ({"s1.05": 1}, 105, True)
    assert answer.result.scenario.seed != answer.asked.seed
    assert answer.by_requests.nodes == {"s0.4": 1}
    assert not answer.by_requests.holds
    assert [option.nodes for option in answer.runners_up] == [{"s1.5": 1}]
    for point in answer.frontier[-2:]:
        assert point.latency == pytest.approx(math.log(100) / (10 * point.candidate.cost - 500), rel=0.15)
    speeds = {one.type: one for one in answer.speeds}
    assert 0.94 < speeds["s1.05"].holds_down_to <= 1.05
    assert 0.94 < speeds["s0.7"].beaten_from < 1.08
    assert speeds["s1.5"].beaten_from is None


@pytest.mark.parametrize(("replicas", "survive", "count"), [(3, None, 1), (7, None, 3), (7, "node", 4)])
def test_a_periodic_set_needs_a_machine_for_every_three_loops(replicas, survive, count):
    assert survives(periodic(loops(replicas)), [machine("m", 10)], survive).nodes == {"m": count}


def test_a_machine_on_which_a_reservation_slowly_runs_into_debt_does_not_hold():
    reserved = {"policy": "deadline", "priority": None, "reservation": {"runtime": "3ms", "period": "10ms"}}
    catalog = [machine("nearly", 9, speed=0.999), machine("m", 10)]
    assert plan(periodic(loops(1, task=reserved)), catalog).nodes == {"m": 1}


def test_a_deadline_and_not_the_load_decides():
    # Two 3 ms jobs that are released together end by 6 ms, and a third would end at 9.
    answer = plan(periodic(loops(6, task={"deadline": "7ms"})), [machine("m", 10)])
    assert answer.nodes == {"m": 3}
    assert [(one.nodes, one.verdict) for one in answer.one_fewer] == [({"m": 2}, "missed")]


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    catalog = [
        machine(name, int(cpus * speed * rng.integers(70, 130)), cpus, speed, memory=f"{rng.integers(2, 6)}Gi")
        for name, cpus, speed in [("a", 1, 0.6), ("b", 2, 1.0), ("c", 1, 1.7)]
    ]
    workloads = [
        loops(
            2,
            f"{rng.integers(2, 6)}ms",
            name,
            {"deadline": f"{rng.integers(6, 11)}ms", "priority": priority},
            cpu_request=f"{rng.integers(1, 6)}00m",
            memory_request=f"{rng.integers(1, 3)}Gi",
        )
        for name, priority in [("x", 60), ("y", 50)]
    ]
    scenario = periodic(*workloads, duration="50ms")

    def holds(counts):
        nodes = [kind.replace(count=count) for kind, count in zip(catalog, counts, strict=True) if count]
        result = rtsim.simulate(scenario.replace(nodes=nodes), jobs=1)
        return result.met and not result.pending

    def cost(counts):
        return sum(kind.price * count for kind, count in zip(catalog, counts, strict=True))

    every = sorted((one for one in itertools.product(range(5), repeat=3) if 0 < sum(one) <= 4), key=cost)
    assert plan(scenario, catalog).cost == cost(next(filter(holds, every)))


@pytest.mark.parametrize("work", ["2ms", "4ms", "5ms"])
def test_surviving_agrees_with_playing_each_failure_in_full(work):
    catalog = [machine("a", 55, 1, 0.6), machine("b", 190, 2, 1.0), machine("c", 160, 1, 1.7)]
    timers = {"node_grace": "200ms", "lease_interval": "50ms", "node_check_interval": "50ms"}
    scenario = periodic(loops(4, work, task={"deadline": "8ms"}, evict_after="100ms"), control_plane=timers)

    def holds(counts):
        bought = scenario.replace(nodes=[kind.replace(count=n) for kind, n in zip(catalog, counts, strict=True) if n])
        failed = [bought.replace(warmup="1s", events=[{"at": "100ms", "fail": node}]) for node in bought.machines]
        results = (rtsim.simulate(one, replications=1, jobs=1) for one in (bought, *failed))
        return not any(result.pending or result.tasks["loop/job"].misses for result in results)

    def cost(counts):
        return sum(kind.price * count for kind, count in zip(catalog, counts, strict=True))

    every = sorted((one for one in itertools.product(range(6), repeat=3) if 0 < sum(one) <= 5), key=cost)
    assert survives(scenario, catalog).cost == cost(next(filter(holds, every)))


def test_mixes_types_and_minds_labels_taints_and_daemons():
    catalog = [machine("rt", 50, labels={"rt": "true"}, taints=["rt=true:NoSchedule"]), machine("plain", 10, cpus=2)]
    control = loops(4, node_selector={"rt": "true"}, tolerations=["rt=true:NoSchedule"])
    web = {"name": "web", "replicas": 4, "cpu_request": 1, "tasks": []}
    agent = {"name": "agent", "daemon": True, "cpu_request": "100m", "tasks": []}
    assert plan(periodic(control, web), catalog).nodes == {"rt": 2, "plain": 2}
    assert plan(periodic(control, web, agent), catalog).nodes == {"rt": 2, "plain": 4}


def test_owned_machines_are_free_and_others_are_replaced():
    nodes = [{"name": "m", "count": 2, "cpus": 1, "owned": True}, {"name": "old", "cpus": 64}]
    enough = plan(periodic(loops(6), nodes=nodes), [machine("m", 10)])
    assert (enough.nodes, enough.cost) == ({}, 0)
    assert list(plan(periodic(loops(7), nodes=nodes), [machine("m", 10)]).scenario.machines) == ["m-0", "m-1", "m-2"]


def test_stock_is_respected():
    assert plan(periodic(loops(9)), [machine("m", 10, count=2), machine("n", 25)]).nodes == {"m": 2, "n": 1}


def test_growth_adds_loops_and_requests():
    assert plan(periodic(loops(6)), [machine("m", 10)], growth=1.1).nodes == {"m": 3}
    catalog = [machine("slow", 1), machine("fast", 2, speed=2)]
    assert plan(service(400, "12ms"), catalog).nodes == {"slow": 1}
    assert plan(service(400, "12ms"), catalog, growth=2).nodes == {"fast": 1}


def test_growth_gives_a_service_no_replicas_for_having_a_timer():
    scenario = service(400, "12ms")
    tasks = [*scenario.workloads[0].tasks, {"name": "flush", "period": "1s", "work": "10us"}]
    scenario = scenario.replace(workloads=[scenario.workloads[0].replace(tasks=tasks)])
    assert plan(scenario, [machine("slow", 1), machine("fast", 3, speed=2)], growth=2).nodes == {"fast": 1}


def test_growth_reaches_scaling_events_and_daemons():
    agent = {
        "name": "agent",
        "daemon": True,
        "tasks": [*loops(1)["tasks"], {"name": "log", "rate": "5/s", "work": "1ms"}],
    }
    larger = grown(periodic(loops(2), agent, events=[{"at": "100ms", "scale": "loop", "replicas": 3}]), 2)
    assert (larger.workloads[0].replicas, larger.events[0].replicas, larger.workloads[1].tasks[1].rate) == (4, 6, 10)


def test_a_pin_to_a_replaced_node_is_kept_by_the_machine_that_replaces_it():
    scenario = periodic(loops(4, node="plc"), nodes=[{"name": "plc", "cpus": 1}])
    answer = plan(scenario, [machine("m", 10), machine("fast", 35, speed=2)])
    assert answer.nodes == {"fast": 1}
    assert set(answer.result.placement.values()) == {"plc"}


def test_machines_go_where_the_network_allows():
    links = [{"between": ["near", "far"], "latency": "20ms"}]
    scenario = service(100, "15ms", links=links)
    scenario = scenario.replace(clients=[scenario.clients[0].replace(zone="near")])
    catalog = [machine("cloud", 1, zone="far"), machine("edge", 5, zone="near")]
    assert plan(scenario, catalog).nodes == {"edge": 1}
    assert str(plan(scenario, [machine("m", 1)], zones=["far", "near"]).choice) == "1 × m in near"
    with pytest.raises(InputError, match="nothing says where"):
        plan(scenario, [machine("m", 1)])


def test_a_bought_machine_gets_the_link_of_the_node_that_it_replaces():
    scenario = service(
        100, "15ms", nodes=[{"name": "old", "cpus": 1}], links=[{"between": ["old", "sw"], "latency": "2ms"}]
    )
    scenario = scenario.replace(clients=[scenario.clients[0].replace(zone="sw")])
    assert plan(scenario, [machine("m", 1)]).result.clients["users"].response.min >= 0.004


def test_surviving_a_zone_takes_enough_in_the_others():
    scenario = periodic(loops(6))
    assert survives(scenario, [machine("m", 10)], "zone", zones=["a", "b"]).nodes == {"m": 4}
    assert survives(scenario, [machine("m", 10)], "zone", zones=["a", "b", "c"]).nodes == {"m": 3}
    with pytest.raises(InputError, match="two or more"):
        plan(scenario, [machine("m", 10)], survive="zone")


def test_the_outage_is_kubernetes_own_unless_there_is_a_standby():
    usual = survives(periodic(loops(2)), [machine("m", 10)]).choice
    assert [(case.failure, case.outage) for case in usual.cases[1:]] == [("m-0", 55 + 300)]
    slow = plan(periodic(loops(2)), [machine("m", 10)], max_outage="2s")
    assert slow.nodes is None
    assert "give it a standby" in slow.obstacles[0]
    quick = plan(periodic(loops(2, standby={"takeover": "500ms"})), [machine("m", 10)], max_outage="2s")
    assert (quick.nodes, quick.choice.outage) == ({"m": 2}, 0.5)


def test_standbys_that_a_failure_uses_up_need_no_room():
    pods = loops(2, cpu_request="400m", standby={"takeover": "1s"})
    assert survives(periodic(pods), [machine("m", 10)]).nodes == {"m": 2}


def test_hot_standbys_keep_running_after_a_failure():
    # Each machine has time for three loops. The eight pods that run again need three machines, beside the lost one.
    pods = loops(4, standby={"takeover": "10ms", "hot": True})
    answer = survives(periodic(pods), [machine("m", 10)])
    lost = [{"at": "0s", "fail": next(iter(answer.scenario.machines)), "detection": "0s", "eviction": "0s"}]
    assert answer.nodes["m"] >= 4
    assert rtsim.simulate(answer.scenario.replace(events=lost, warmup="1s"), jobs=1).met


def test_a_services_idle_work_does_not_prolong_its_outage():
    scenario = service(20, "100ms", replicas=2)
    idle = {"name": "idle", "interarrival": {"exponential": "100ms"}, "work": "1ms"}
    api = scenario.workloads[0].replace(tasks=[*scenario.workloads[0].tasks, idle], cpu_request="100m")
    assert grown(scenario.replace(workloads=[api]), 3).workloads == (api,)
    assert 55 <= survives(scenario.replace(workloads=[api]), [machine("m", 10)]).choice.outage < 70


def test_a_daemon_is_judged_on_the_machines_that_are_left():
    agent = {"name": "agent", "daemon": True, "tasks": loops(1, "2ms")["tasks"]}
    # Beside the agent's 2 ms, a machine has time for two loops.
    assert survives(periodic(loops(4), agent), [machine("m", 10)]).nodes == {"m": 3}
    assert survives(periodic(loops(4), agent, objectives=[]), [machine("m", 10)]).nodes == {"m": 3}


def test_a_short_outage_needs_the_remaining_replicas_to_carry_the_load():
    # Two replicas carry 450/s each in time, and one alone does not carry 900/s, however many machines there are.
    catalog = [machine("m", 10, cpus=2), machine("fast", 30, cpus=2, speed=2)]
    scenario = service(900, "15ms", replicas=2, duration="5s")
    assert plan(scenario, catalog, survive="node").nodes == {"m": 2}
    bridged = plan(scenario, catalog, max_outage="60s")
    assert (bridged.nodes, bridged.choice.outage) == ({"fast": 2}, 55)


BRISK = {"node_grace": "1s", "lease_interval": "250ms", "node_check_interval": "250ms"}


def brisk_service(rate, call):
    """Two replicas. A lost one is noticed within 1.25 s, and replaced 10 s later."""
    scenario = service(rate, "50ms", replicas=2, duration="5s", control_plane=BRISK)
    workload, client = scenario.workloads[0], scenario.clients[0]
    return scenario.replace(workloads=[workload.replace(evict_after="10s")], clients=[client.replace(calls=[call])])


def test_the_outage_lasts_until_the_backlog_has_drained():
    # For 10 s one replica gets 1,400/s and serves 1,000. It then gets 700/s, so 4,000 jobs take 13.3 s more to drain.
    scenario, catalog = brisk_service(1400, "api"), [machine("m", 10, cpus=2), machine("fast", 30, cpus=2, speed=2)]
    answer = plan(scenario, catalog[:1], survive="node", max_nodes=2)
    assert 22 < answer.choice.outage < 30
    quicker = plan(scenario, catalog, max_outage="15s", max_nodes=2)
    assert (quicker.nodes, quicker.choice.outage) == ({"fast": 2}, 1.25)


def test_a_retry_storm_that_outlasts_the_outage_is_not_survived():
    # Once every request times out, each is sent four times: 2,800/s to a replica that serves 1,000.
    scenario = brisk_service(1400, {"to": "api", "timeout": "200ms", "retries": 3})
    catalog = [machine("m", 10, cpus=2), machine("fast", 30, cpus=2, speed=3)]
    answer = plan(scenario, catalog, survive="node", max_nodes=2)
    assert answer.nodes == {"fast": 2}
    assert "the backlog is still felt" in next(one for one in answer.tried if one.nodes == {"m": 2}).worst.reason


def test_the_failure_comes_at_the_peak_of_the_load():
    scenario = brisk_service(700, "api").replace(duration="15s")
    rush = scenario.replace(clients=[scenario.clients[0].replace(load={"steps": [["13s", 2], ["50s", 1]]})])
    assert plan(rush, [machine("m", 10, cpus=2)], survive="node", max_nodes=2).choice.outage > 20


def test_only_pods_that_give_way_may_stay_down_after_a_failure():
    batch = {"name": "batch", "cpu_request": "950m", "tasks": []}
    assert survives(periodic(loops(1), batch), [machine("m", 10)]).nodes == {"m": 3}
    assert survives(periodic(loops(1), batch | {"pod_priority": -1}), [machine("m", 10)]).nodes == {"m": 2}


def test_plans_for_the_placement_policy_that_will_run():
    catalog = [machine("m", 10), machine("fast", 45, speed=2)]
    assert plan(periodic(loops(6)), catalog).nodes == {"m": 2}
    assert plan(periodic(loops(6)), catalog, placement="binpack").nodes == {"fast": 1}


@pytest.mark.parametrize(
    ("scenario", "options", "why"),
    [
        (periodic(loops(9, "12ms")), {}, "even alone"),
        (periodic(loops(1, node_selector={"gpu": "yes"})), {}, "not selected by node_selector"),
        (periodic(loops(1, cpu_request=3)), {}, "too little CPU"),
        (periodic(loops(9)), {"max_nodes": 2}, "takes 2.7 CPUs"),
        (periodic(loops(1, node="plc"), nodes=[{"name": "plc", "cpus": 1}]), {"survive": "node"}, "pinned"),
        (service(500, "1ms"), {}, "users p99"),
    ],
)
def test_says_why_nothing_in_the_catalogue_can_do_it(scenario, options, why):
    answer = plan(scenario, [machine("m", 10)], **options)
    assert (answer.nodes, answer.cost, answer.met, answer.exhaustive) == (None, None, False, True)
    assert why in answer.obstacles[0]
    assert ("Nothing in the catalogue can do it" in repr(answer)) == ("max_nodes" not in options)


def test_an_undecided_purchase_is_never_chosen():
    scenario = service(500, "9.21ms", duration="2s")  # That is the true p99 at speed 1.
    answer = plan(scenario, [machine("edge", 1), machine("fast", 2, speed=2)], effort=0.03)
    assert answer.nodes == {"fast": 1}
    assert [option.nodes for option in answer.undecided] == [{"edge": 1}]


def test_stops_at_once_when_no_run_could_show_the_objective():
    scenario = service(100, "50ms", replicas=30, duration="1s").replace(objectives=[{"of": "users", "p99.9999": "1s"}])
    answer = plan(scenario, [machine("m", 10), machine("n", 11)], effort=0.02)
    assert answer.nodes is None
    assert "--effort" in answer.obstacles[0]
    assert len(answer.tried) <= 8 + 1  # One batch, and the largest purchase.


def test_goes_on_where_analysis_can_prove_what_no_run_can_show():
    # On one machine of four CPUs the bound is too cautious, and the hyperperiod is beyond any run.
    scenario = rtsim.generate(0.8, seed=0, cpus=[4])
    answer = plan(scenario, [machine(f"m{n}", 100 + n, cpus=4) for n in range(9)], effort=0.2)
    assert (answer.nodes, len(answer.undecided)) == ({"m0": 2}, 9)


def test_a_lucky_search_seed_does_not_pass():
    # With a random placement two machines hold only if the two loops happen to part.
    scenario = periodic(loops(2, "6ms"), placement="random")
    catalog = [machine("m", 10), machine("fast", 100, speed=2)]
    answers = [plan(scenario.replace(seed=seed), catalog) for seed in range(4)]
    assert all(answer.nodes == {"fast": 1} for answer in answers)


def test_past_its_limit_the_search_still_answers_and_says_that_it_is_not_exhaustive():
    answer = plan(periodic(loops(12, task={"deadline": "4ms"})), [machine("m", 10), machine("n", 19, cpus=2)], limit=2)
    assert answer.cost <= 120
    assert not answer.exhaustive
    assert "not every purchase" in " ".join(repr(answer).split())


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.json").write_text(periodic(loops(7)).model_dump_json(exclude_unset=True))
    (tmp_path / "c.csv").write_text("name,cpus,price\n[b]m,1,10\n")

    def run(*arguments):
        return CliRunner().invoke(main, ["plan", "s.json", "--catalog", "c.csv", "--jobs", "1", *arguments])

    printed = json.loads(run("--json", "--growth", "50%", "-o", "bought.yaml").stdout)
    assert (printed["nodes"], printed["cost"]) == ({"[b]m": 4}, 40)
    assert rtsim.simulate(rtsim.load("bought.yaml"), jobs=1).met
    assert "3 × [b]m, for 30" in run().stdout
    assert run("--max-nodes", "1").exit_code == 0
    assert run("--max-nodes", "1", "--check").exit_code == 1
    assert run("-o", "c.csv").exit_code == 2
