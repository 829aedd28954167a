"""What the service knows of a method. The methods themselves are in `service/methods.py`."""

from collections.abc import Callable
from enum import Enum
from functools import cached_property
from inspect import getdoc
from typing import Generic, TypeVar, cast

from attrs import frozen
from pydantic import ValidationError

from ptosim.schema.fields import Model
from ptosim.service.lab.context import Context
from ptosim.service.wire.errors import refusal

Request = TypeVar("Request", bound=Model)
Reply = TypeVar("Reply", bound=Model)
Handler = Callable[[Context, Request], Reply]


class Access(Enum):
    """What a method does to the session that its request names."""

    none = 0
    read = 1
    write = 2


@frozen(eq=False, slots=False)
class Method(Generic[Request, Reply]):
    verb: str
    path: str
    path_fields: tuple[str, ...]
    body: str | None
    """What the HTTP body holds: "*" for all other fields, or one field, which is raw bytes if it
    is `data`. The remaining fields go in the query string. A reply of type Data is raw too."""
    file: str | None
    """The field that takes the whole body instead, if that is not a JSON object."""
    access: Access
    find: Callable[[], Handler[Request, Reply]]
    """Gives the handler, which it may have to import."""
    quick: bool
    """Whether most calls cost less than a hop to a thread, and so are tried on the event loop.
    Only such a method's handler need `foresee` long work."""
    despite_damage: bool
    """Whether it takes a session that is damaged."""

    @cached_property
    def handler(self) -> Handler[Request, Reply]:
        return self.find()

    @cached_property
    def key(self) -> str:
        """The handler's name, which is also the method's field in a stream's messages."""
        return self.handler.__name__

    @cached_property
    def name(self) -> str:
        """The RPC's name."""
        return self.key.title().replace("_", "")

    @cached_property
    def request(self) -> type[Request]:
        return cast(type[Request], self.handler.__annotations__["request"])

    @cached_property
    def reply(self) -> type[Reply]:
        return cast(type[Reply], self.handler.__annotations__["return"])

    @property
    def summary(self) -> str:
        return getdoc(self.handler) or ""

    @cached_property
    def changes(self) -> bool:
        """Whether it makes, changes or deletes a session."""
        return "request_id" in self.request.model_fields

    @cached_property
    def defaults(self) -> list[tuple[str, object]]:
        """The request's fields in the order of their names, each with its default."""
        fields = sorted(self.request.model_fields.items())
        return [(name, info.get_default(call_default_factory=True)) for name, info in fields]

    def parse(self, fields: object) -> Request:
        """The request from plain data. Raises ServiceError."""
        try:
            request: Request = self.request.__pydantic_validator__.validate_python(fields)
        except ValidationError as error:
            raise refusal(error) from None
        return request
