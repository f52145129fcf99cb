from core.project.jobs import Tally
from core.project.store import Project


def test_a_models_jobs_run_together_and_none_is_queued_twice(tmp_path):
    jobs, order = Project(tmp_path).jobs, []
    jobs.add("AB", ["1"], [], "{}")
    jobs.add("BA", ["1", "2"], [], "{}")
    while job := jobs.start_next(order[-1][0] if order else ""):
        order.append(job.model + job.garment)
        jobs.finish(job)
    assert (order, jobs.tally()) == (["A1", "A2", "B1", "B2"], Tally(done=4))


def test_a_job_that_keeps_crashing_the_studio_is_set_aside_until_it_is_retried(tmp_path):
    jobs = Project(tmp_path).jobs
    jobs.add("A", ["1", "2"], [], "{}")
    assert [jobs.start_next("").garment for _ in range(4)] == ["1", "1", "1", "2"]
    assert "stopped 3 times" in jobs.failed()[0].problem
    jobs.retry()
    assert (jobs.tally(), jobs.start_next("").garment) == (Tally(waiting=2), "1")
