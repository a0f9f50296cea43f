"""Keeps the ranks in step with the options. After a fault the engine plays alone, until the next `isready`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from engine.cluster import launch, protocol
from engine.cluster.job import MpiJob
from engine.cluster.remote import RemoteSearcher
from engine.core.evaluation_faults import is_plug_in
from engine.core.jobs import Job, JobThread
from engine.core.plugins import plug_in_folder
from engine.core.ranks import RankConfiguration
from engine.core.results import Message, Notify
from engine.core.task import Wait
from engine.system.paths import beside_launcher
from searchers import Searcher

_START_SECONDS = 30.0
_SET_UP_SECONDS = 10.0
_SECONDS_PER_RANK = 0.05


class MpiCluster:
    """The Engine's `Cluster` (engine/core/ranks.py). Whatever waits for the ranks runs on a thread of its own."""

    def __init__(self, notify: Notify, wake: Callable[[], object]) -> None:
        self._notify = notify
        self._thread = JobThread("ranks' set-up", wake)
        self._setting_up: Job | None = None
        self._mpi_job: MpiJob | None = None
        self._configuration: RankConfiguration | None = None

    @property
    def running(self) -> bool:
        job = self._mpi_job
        return bool(self._configuration and job and not job.ended)

    def set_up(self, configuration: RankConfiguration, wait: Wait, *, restart: bool) -> None:
        if not self._await_set_up(wait):
            return
        old, self._configuration = self._configuration, configuration
        new_hosts = old is None or (old.ranks, old.host_file) != (configuration.ranks, configuration.host_file)
        if configuration != old or restart:
            self._setting_up = self._thread.submit(partial(self._prepare, configuration, new_hosts, restart))
            self._await_set_up(wait)

    def remote_searcher(self, searcher: Searcher, *, on_clock: bool) -> Searcher:
        job, configuration = self._mpi_job, self._configuration
        if job and configuration and self.running and not self._setting_up:
            return RemoteSearcher(job, searcher, configuration.ranks, on_clock)
        return searcher

    def release(self) -> None:
        if self._configuration:
            self._configuration = None
            self._thread.submit(self._terminate)

    def close(self) -> None:
        self._terminate()
        if self._thread.busy:
            # It may be about to start a job.
            self._thread.submit(self._terminate)
        self._thread.close()

    def _terminate(self) -> None:
        job, self._mpi_job = self._mpi_job, None
        if job:
            job.terminate()

    def _await_set_up(self, wait: Wait) -> bool:
        if set_up := self._setting_up:
            if not wait(set_up):
                return False
            if set_up.failure:
                self._report(set_up.failure)
                self._thread.submit(self._terminate)
        self._setting_up = None
        return True

    def _prepare(self, configuration: RankConfiguration, new_hosts: bool, restart: bool) -> None:
        if (job := self._mpi_job) and not new_hosts:
            self._configure(job, configuration)
        if new_hosts or (restart and (not job or job.ended)):
            self._terminate()
            self._start(configuration)

    def _start(self, configuration: RankConfiguration) -> None:
        ranks, megabytes = configuration.ranks, configuration.settings["USI_Hash"]
        hosts = beside_launcher(configuration.host_file) if configuration.host_file else None
        try:
            with launch.starting("engine.cluster.rank", [], ranks, hosts, megabytes) as process:
                job = self._mpi_job = MpiJob(process, _START_SECONDS + _SECONDS_PER_RANK * ranks, self._report)
                self._configure(job, configuration)
        except launch.ClusterError as error:
            self._report(str(error))

    def _configure(self, job: MpiJob, configuration: RankConfiguration) -> None:
        job.idle.wait()
        command = {"do": "set up", "settings": configuration.settings, "game": configuration.game}
        if is_plug_in(configuration.evaluation):
            command["plug-ins"] = str(plug_in_folder())
        checks: dict[str, object] = {
            "version": protocol.version(),
            "network": protocol.fingerprint(configuration.evaluation),
        }
        checks["policy"] = protocol.policy_fingerprint()
        job.start({**command, **checks}, _SET_UP_SECONDS + _SECONDS_PER_RANK * configuration.ranks)
        job.idle.wait()

    def _report(self, cause: str) -> None:
        self._notify(Message("error", f"{cause}; the engine plays alone until isready has started the ranks again"))
