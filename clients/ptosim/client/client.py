"""A connection, and the calls that need no session."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

import numpy as np

from ptosim.client import diagnosis
from ptosim.client.diagnosis import Subject, TraceOptions, WhyOptions
from ptosim.client.errors import RequestError
from ptosim.client.launch import (
    ExecOptions,
    Loadable,
    UpgradeOptions,
    gpr_fields,
    launch_fields,
    source_fields,
)
from ptosim.client.program import Program
from ptosim.client.results import ExecResult
from ptosim.client.scenarios.files import self_contained
from ptosim.client.session import Session
from ptosim.client.transports import Endpoint, Transport, remote
from ptosim.client.transports.forking import PerProcess
from ptosim.client.transports.local import LocalTransport
from ptosim.client.transports.retrying import Retrying
from ptosim.schema.reference import OperationInfo, RevisionInfo, RuleInfo, WarningKindInfo
from ptosim.schema.runs import RunResult
from ptosim.schema.tiles import DecodedArray
from ptosim.service import methods
from ptosim.service.lab.method import Method, Reply
from ptosim.service.wire.errors import ServiceError

if TYPE_CHECKING:
    from ptosim.schema.checks import CheckResult
    from ptosim.schema.diagnosis import Chain, DiffResult, TracePage
    from ptosim.schema.upgrades import UpgradeResult


def connect(
    url: str | None = None,
    *,
    token: str | None = None,
    ca_file: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    retry_seconds: float = 30,
) -> "Client":
    """A simulator in this process, or the server at an http, https, grpc or grpcs URL.

    `token` defaults to PTOSIM_TOKEN. `ca_file` holds the PEM certificates to trust in place of the
    usual ones. `timeout` is the seconds to wait for each reply; by default there is no limit.
    A call that finds the server or its store down is retried for `retry_seconds`.
    """
    if url is None:
        return Client(LocalTransport())
    token = os.environ.get("PTOSIM_TOKEN", "") if token is None else token
    transport = PerProcess(partial(remote, Endpoint(url, token.strip(), ca_file, timeout)))
    return Client(Retrying(transport, retry_seconds, timeout))


class Client:
    """A connection to a simulator, made by `connect`.

    Threads and forked processes may share it. A call that is refused raises RequestError.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. A server's sessions stay."""
        self._transport.close()

    def create_session(
        self,
        *,
        tile_names: Literal["relative", "absolute"] = "relative",
        tile_lifetime: Literal["explicit", "recycle", "last_use"] = "explicit",
        memory_bytes: int | None = None,
        idle_seconds: int | None = None,
        name: str = "",
        isa: str | None = None,
        allow: Sequence[str] | str = (),
    ) -> Session:
        """A new session. As a context manager it is deleted at the end."""
        options: dict[str, object] = {"tile_names": tile_names, "tile_lifetime": tile_lifetime}
        # An older server refuses a field that it does not know, even an empty one.
        options |= {"name": name or None, "isa": isa, "allow": allow or None}
        info = self._call(
            methods.CREATE_SESSION, **options, memory_bytes=memory_bytes, idle_seconds=idle_seconds
        )
        return Session(self._call, info)

    def import_session(self, exported: bytes) -> Session:
        """A new session from what `Session.export` gave, on any server or in any process."""
        return Session(self._call, self._call(methods.IMPORT_SESSION, data=exported))

    def get_session(self, session_id: str) -> Session:
        """An existing session, by its `id`."""
        return Session(self._call, self._call(methods.GET_SESSION, session_id=session_id))

    def list_sessions(self) -> list[Session]:
        """Your own sessions, and those that are shared with you."""
        pages = [self._call(methods.LIST_SESSIONS)]
        while token := pages[-1].next_page_token:
            pages.append(self._call(methods.LIST_SESSIONS, page_token=token))
        return [Session(self._call, info) for page in pages for info in page.sessions]

    def exec(self, program: Loadable, **options: Unpack[ExecOptions]) -> ExecResult:
        """Run a whole program on a throw-away session. The result holds any fault."""
        return ExecResult.of(self._call(methods.EXEC_PROGRAM, **launch_fields(program, options)))

    def why(self, subject: Subject, **options: Unpack[WhyOptions]) -> "Chain":
        """Trace one value of a run back to the inputs: by default, a scenario's first wrong one.

        A program takes the options of `exec`. Printed, the chain is what `ptosim why` shows.
        """
        return self._call(methods.EXPLAIN_RUN, **diagnosis.why_fields(subject, options))

    def diff(
        self,
        a: Subject,
        b: Subject | None = None,
        *,
        against: bytes | os.PathLike[str] | None = None,
        outputs: Sequence[str] | str = (),
        pe: int = 0,
        **options: Unpack[ExecOptions],
    ) -> "DiffResult":
        """The first result in which `a` differs from `b`, or from the commit trace `against`.

        Programs take the options of `exec`. If only `a` is a scenario, `b` replaces its program.
        """
        trace = Path(against).read_bytes() if isinstance(against, os.PathLike) else against
        fields = diagnosis.diff_fields(a, b, options)
        return self._call(methods.DIFF_RUNS, **fields, against=trace, outputs=outputs, pe=pe)

    def trace_pages(
        self, subject: Subject, **options: Unpack[TraceOptions]
    ) -> "Iterator[TracePage]":
        """A run's trace, a page of `lines` at a time. The last says what cut it short, if any."""
        fields, size = diagnosis.trace_fields(subject, options), 1000
        step: int | None = 0
        while step is not None:
            page = self._call(methods.TRACE_RUN, **fields, first_step=step, page_size=size)
            step = page.next_step
            size = min(4 * size, 64_000)  # each call runs up to its page anew
            yield page

    def trace(self, subject: Subject, **options: Unpack[TraceOptions]) -> Iterator[str]:
        """A line for each tile bundle of a run, or with `commits` for each instruction."""
        return (line for page in self.trace_pages(subject, **options) for line in page.lines)

    def check(
        self,
        program: Loadable,
        *,
        gprs: Mapping[str, int | str | np.generic] | None = None,
        allow: Sequence[str] | str = (),
        isa: str | None = None,
        deny: Sequence[str] | str = (),
    ) -> "CheckResult":
        """Find the bundles of a program that are illegal whatever the data."""
        options = {"gprs": gpr_fields(gprs or {}), "allow": allow, "isa": isa, "deny": deny}
        return self._call(methods.CHECK_PROGRAM, **source_fields(program), **options)

    def upgrade(
        self,
        program: Loadable | None = None,
        *,
        scenario: str | bytes | None = None,
        **options: Unpack[UpgradeOptions],
    ) -> "UpgradeResult":
        """What a later revision of the ISA breaks in a program, or in the text of one scenario.

        `from_isa` and `to_isa` name the revisions. With inputs, as for `exec`, both are run.
        """
        fields = dict(options) if program is None else launch_fields(program, options)
        data = scenario.encode() if isinstance(scenario, str) else scenario
        return self._call(methods.UPGRADE_PROGRAM, scenario=data, **fields)

    def run_scenarios(
        self,
        text: str | bytes | os.PathLike[str],
        *,
        trace: bool = False,
        record: bool = False,
        deny: Sequence[str] | str = (),
        isa: str | None = None,
    ) -> RunResult:
        """Run a scenario file: its text, or its Path if it names other files.

        The warnings that `deny` names fail a scenario.
        """
        if isinstance(text, os.PathLike):
            text = self_contained(Path(text))
        data = text.encode() if isinstance(text, str) else text
        return self._call(
            methods.RUN_SCENARIOS, data=data, trace=trace, record=record, deny=deny or None, isa=isa
        )

    def assemble(self, assembly: Program | str, *, isa: str | None = None) -> list[str]:
        """Machine words in hex, with four digits for each 16 bits."""
        text = str(assembly) if isinstance(assembly, Program) else assembly
        return self._call(methods.ASSEMBLE, assembly=text, isa=isa).commands

    def disassemble(
        self, code: bytes | Iterable[str], dialect: str = "linx64v5", *, isa: str | None = None
    ) -> str:
        """Assembly text, from bytes or from hex words."""
        code = code.split() if isinstance(code, str) else code
        program = {"code": code} if isinstance(code, bytes) else {"commands": list(code)}
        return self._call(methods.DISASSEMBLE, **program, dialect=dialect, isa=isa).assembly

    def decode_array(
        self, contents: bytes, data_type: str | None = None, *, columns: int | None = None
    ) -> DecodedArray:
        """Raw bytes or a .npy file as rows of `elements` and `values`, in an ISA type."""
        form = "npy" if contents.startswith(np.lib.format.MAGIC_PREFIX) else "raw"
        shape = {"format": form, "data_type": data_type, "columns": columns}
        return self._call(
            methods.DECODE_ARRAY, contents=contents, **shape, elements=True, values=True
        )

    def revisions(self) -> list[str]:
        """The names of the ISA's revisions, oldest first. The first is the default."""
        return self._call(methods.LIST_REVISIONS).revisions

    def revision(self, isa: str, *, since: str | None = None) -> RevisionInfo:
        """A revision's operations and rules, and the changes that led to it."""
        return self._call(methods.GET_REVISION, isa=isa, since=since)

    def operations(self, *, isa: str | None = None) -> list[OperationInfo]:
        """Every tile operation, with its operands, types and rules."""
        return (self.revision(isa) if isa else self._call(methods.LIST_OPERATIONS)).operations

    def rules(self, *, isa: str | None = None) -> list[RuleInfo]:
        """Every rule, with an example that breaks it."""
        return (self.revision(isa) if isa else self._call(methods.LIST_RULES)).rules

    def rule(self, rule_id: str, *, isa: str | None = None) -> RuleInfo:
        """One rule, such as `schema.source-type`."""
        return self._call(methods.GET_RULE, id=rule_id, isa=isa)

    def warnings(self) -> list[WarningKindInfo]:
        """Every kind of warning that a run can give."""
        return self._call(methods.LIST_WARNINGS).warnings

    def warning(self, warning_id: str) -> WarningKindInfo:
        """One kind of warning, with a scenario that gives it."""
        return self._call(methods.GET_WARNING, id=warning_id)

    def _call(self, method: Method[Any, Reply], /, **fields: object) -> Reply:
        """Every call of a client and of its sessions. A field that is None is left out."""
        try:
            request = method.parse({k: v for k, v in fields.items() if v is not None})
            return self._transport.call(method, request)
        except ServiceError as error:
            raise RequestError(error.error) from None
