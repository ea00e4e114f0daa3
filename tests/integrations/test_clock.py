import pytest

from integrations.clock import SteadyClock

START, DAY = 1_800_000_000, 86_400


class Machine:
    def __init__(self):
        self.elapsed = self.error = 0
        self.clock = SteadyClock(lambda: START + self.elapsed + self.error, lambda: self.elapsed)

    def after(self, seconds, error):
        """How far Nodbot's clock is from the true time."""
        self.elapsed, self.error = self.elapsed + seconds, error
        return self.clock().timestamp() - START - self.elapsed


def test_a_jump_that_passes_is_never_seen():
    machine = Machine()
    for _ in range(3):
        assert [machine.after(250, 365 * DAY) for _ in range(3)] == [0, 0, 0]
        assert machine.after(1, 0) == 0


@pytest.mark.parametrize(("jump", "seconds"), [(365 * DAY, 600), (DAY, 87), (3600, 4)])
def test_a_jump_that_lasts_is_believed(jump, seconds):
    machine = Machine()
    assert [machine.after(each, jump) for each in (1, seconds - 1, 1)] == [0, 0, jump]


def test_sleep_and_drift_are_no_jumps_and_a_jump_back_ends_at_once():
    machine = Machine()
    assert [machine.after(30 * DAY, error) for error in (1, 0)] == [1, 0]
    assert [machine.after(5, error) for error in (-365 * DAY, 0)] == [-365 * DAY, 0]
