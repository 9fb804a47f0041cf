"""Runs that share a cache do each step once between them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from earmark.execution.claims import Claims
from earmark.execution.store import Store
from earmark.transcript import plain
from tests.support.commands import start_earmark, wait_until
from tests.support.hearing import attempts_on
from tests.support.mock_services import MockService
from tests.support.tones import sentence, write_manifest

TEXTS = [sentence(4, seed) for seed in range(6)]


def held_until(event):
    """A `fault` that only delays each answer."""
    return lambda request: None if event.wait(120) else pytest.fail("never released")


@pytest.mark.slow
def test_two_runs_that_start_together_pay_once():
    manifest = write_manifest("set", TEXTS)
    with MockService(latency=0.5) as service, ThreadPoolExecutor(2) as threads:
        list(threads.map(attempts_on, 2 * [manifest], 2 * [service.system()]))
    assert len(service.billed) == len(TEXTS)


def test_two_runs_pay_once_and_neither_takes_the_other_for_interrupted(monkeypatch, capsys):
    manifest, refused, take = write_manifest("set", TEXTS), Event(), Claims.take

    def watched(claims, key):
        taken = take(claims, key)
        if not taken:
            refused.set()
        return taken

    monkeypatch.setattr(Claims, "take", watched)
    with MockService(fault=held_until(refused), latency=0.3) as service, ThreadPoolExecutor(2) as threads:
        first = threads.submit(attempts_on, manifest, service.system())
        wait_until(lambda: service.requests)
        second = threads.submit(attempts_on, manifest, service.system())
        for run in first, second:
            assert [plain(each.transcript) for each in run.result()] == TEXTS
    assert len(service.billed) == len(TEXTS)
    assert "interrupted" not in capsys.readouterr().err


@pytest.mark.slow
def test_the_steps_of_a_killed_run_are_taken_over():
    manifest, killed = write_manifest("set", TEXTS), Event()
    with MockService(fault=held_until(killed)) as service:
        driver = start_earmark("run", manifest, "-s", service.system(), "-o", "out")
        wait_until(lambda: service.requests)
        driver.kill()
        driver.communicate()
        killed.set()
        assert [plain(each.transcript) for each in attempts_on(manifest, service.system())] == TEXTS


def test_a_claim_lasts_until_it_is_released_or_its_run_ends():
    with closing(Store()) as store, closing(Claims(store)) as other:
        with closing(Claims(store)) as own:
            assert own.take("a") and own.take("b")
            assert not other.take("a")
            own.release("a")
            assert other.take("a") and not other.take("b")
        assert other.take("b")
