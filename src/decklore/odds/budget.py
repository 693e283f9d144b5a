"""The limit on exact work."""


class OverBudgetError(Exception):
    """The exact engine has reached its limit on the number of states that it may visit."""


class Budget:
    def __init__(self, states: int) -> None:
        self._states = states

    def spend(self, states: int) -> None:
        self._states -= states
        if self._states < 0:
            raise OverBudgetError
