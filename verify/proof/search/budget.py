"""Work is counted in steps and not in seconds, so that verdicts do not depend on the machine."""


class OutOfBudget(Exception):
    pass


class Budget:
    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfBudget
