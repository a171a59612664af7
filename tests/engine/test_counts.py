import rtsim
from rtsim.engine.measure.buckets import bucket_of
from rtsim.engine.measure.histogram import HistogramBuilder


def test_counts_are_whole_when_the_small_counters_are_carried():
    counts = HistogramBuilder()
    counts.carry_at = 3
    for time in (5, 9000, 5, 9000, 10**9, 5):
        counts.add(time)
    assert len(counts.carried)
    assert dict(zip(*counts.used(), strict=True)) == {5: 3, bucket_of(9000): 2, bucket_of(10**9): 1}
    assert (counts.count, counts.total, counts.from_bucket(6)) == (6, 10**9 + 18_015, 3)


def test_a_bucket_holds_more_than_a_small_counter_can():
    counts = HistogramBuilder()
    for time in (*[700] * 70_000, 5, *[700] * 30_000):
        counts.add(time)
    assert dict(zip(*counts.used(), strict=True)) == {5: 1, bucket_of(700): 100_000}


def test_runs_of_consecutive_misses_are_counted_by_length():
    # Every 10 ms the rival holds the CPU for 2.5 ms, which makes the jobs of 0 and 1 ms late.
    tasks = [
        {"name": "loop", "policy": "fifo", "priority": 1, "period": "1ms", "work": "100us"},
        {"name": "rival", "policy": "fifo", "priority": 2, "period": "10ms", "work": "2500us"},
    ]
    scenario = rtsim.Scenario(
        duration="41ms", nodes=[{"name": "n", "cpus": 1}], workloads=[{"name": "w", "tasks": tasks}]
    )
    assert rtsim.simulate(scenario).tasks["w/loop"].records[0].miss_runs == ((2, 4), (1, 1))
