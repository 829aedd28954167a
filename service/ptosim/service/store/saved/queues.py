"""The part that holds the general queues, if the program has made any."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field
from pydantic_core import to_json

from ptosim.engine.state.queue import MOST_QUEUES, Queue
from ptosim.schema.fields import Model

_Signed = Annotated[int, Field(ge=-(1 << 63), lt=1 << 63)]
_Queue = tuple[Annotated[int, Field(ge=0, lt=1024)], tuple[_Signed, ...], bool]


class _Queues(Model):
    queues: Annotated[dict[_Signed, _Queue], Field(max_length=MOST_QUEUES)]
    """By address: the capacity, the entries, and whether it is suspended."""


def save_queues(queues: Mapping[int, Queue]) -> bytes:
    return to_json({"queues": queues})


def load_queues(data: bytes) -> dict[int, Queue]:
    return {at: Queue(*each) for at, each in _Queues.model_validate_json(data).queues.items()}
