"""What Spark's event log says of the step `chain`, and a simulation of the same jobs on other cores."""

import heapq
import json
from dataclasses import dataclass, field
from itertools import groupby

from adnoun.stages.workers import TASKS_PROPERTY


@dataclass
class SparkJob:
    """`tasks` gives each of the study's tasks in the job those that it waited for. Times are in seconds."""

    tasks: dict[str, list[str]]
    submitted: float
    ended: float = 0.0
    spans: list[tuple[float, float]] = field(default_factory=list)

    @property
    def phase(self):
        """The study reads, predicts and sums up, and ends each before it begins the next."""
        return next(iter(self.tasks), "").partition(".")[0]


@dataclass
class EventLog:
    """It covers the time from the first job until Spark stops."""

    jobs: list[SparkJob]
    ended: float

    @classmethod
    def read(cls, path):
        jobs, of_stage, ended = {}, {}, 0.0
        for event in map(json.loads, path.read_text().splitlines()):
            match event["Event"].removeprefix("SparkListener"):
                case "JobStart":
                    tasks = json.loads(event["Properties"].get(TASKS_PROPERTY, "{}"))
                    jobs[event["Job ID"]] = job = SparkJob(tasks, event["Submission Time"] / 1000)
                    of_stage |= dict.fromkeys(event["Stage IDs"], job)
                case "TaskEnd":
                    span = (event["Task Info"][name] / 1000 for name in ("Launch Time", "Finish Time"))
                    of_stage[event["Stage ID"]].spans.append(tuple(span))
                case "JobEnd":
                    jobs[event["Job ID"]].ended = event["Completion Time"] / 1000
                case "ApplicationEnd":
                    ended = event["Timestamp"] / 1000
        return cls(sorted(jobs.values(), key=lambda job: job.submitted), ended)

    @property
    def seconds(self):
        return self.ended - self.jobs[0].submitted

    @property
    def busy_share(self):
        """The share of the time in which at least one task is running."""
        busy = reached = 0.0
        for start, end in sorted(span for job in self.jobs for span in job.spans):
            busy, reached = busy + max(end - max(start, reached), 0), max(reached, end)
        return busy / self.seconds

    def replay(self, cores):
        """The seconds that these jobs would take on so many cores, if each took as long as it did.

        The driver hands out one job at a time. For each it needs the time that passed, in the log, since
        the last job began or ended, which includes its commits.
        """
        events = sorted(time for job in self.jobs for time in (job.submitted, job.ended))
        before = dict(zip(reversed(events), reversed([events[0], *events[:-1]]), strict=True))
        phases = (list(jobs) for _, jobs in groupby(self.jobs, lambda job: job.phase))
        return sum(_replay(jobs, cores, before) for jobs in phases) + self.ended - events[-1]


def _replay(jobs, cores, before):
    job_of = {task: number for number, job in enumerate(jobs) for task in job.tasks}
    waiting = {
        number: {job_of[task] for after in job.tasks.values() for task in after} - {number}
        for number, job in enumerate(jobs)
    }
    now, running, done = 0.0, [], set()
    while waiting or running:
        ready = next((number for number, needs in waiting.items() if needs <= done), None)
        if running and (ready is None or len(running) == cores or running[0][0] <= now):
            end, number = heapq.heappop(running)
            now = max(now, end)
            done.add(number)
        else:
            job = jobs[ready]
            del waiting[ready]
            now += job.submitted - before[job.submitted]
            heapq.heappush(running, (now + sum(end - start for start, end in job.spans), ready))
    return now
