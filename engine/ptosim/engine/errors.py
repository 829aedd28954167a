"""What can go wrong other than a fault. A fault is a result: see `state.fault`."""


class InvalidInput(ValueError):
    """A malformed request. `field` names the argument at fault."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}")
        self.field, self.cause = field, cause


class Unimplemented(Exception):
    """An instruction that ptosim does not run, at position `command` of its program."""

    def __init__(self, name: str, command: int | None = None) -> None:
        super().__init__(f"{name} is not implemented")
        self.name, self.command = name, command


class NeedsAddress(Unimplemented):
    """One that runs in a loaded program, but not among a dispatch's words."""


class LimitExceeded(Exception):
    """A limit of the simulator, not of the ISA."""

    def __init__(self, limit: str, value: int) -> None:
        super().__init__(f"the limit {limit} = {value} would be exceeded")
        self.limit, self.value = limit, value
