"""The one table of methods. REST, gRPC, `Stream` and the client are all derived from it."""

import re
from collections.abc import Callable
from functools import partial
from inspect import getdoc
from typing import Any

from ptosim.service.diagnosis import diff, trace, why
from ptosim.service.handlers import arrays, checks, execution, programs, reference, sessions, tiles
from ptosim.service.lab.context import Context
from ptosim.service.lab.method import Access, Method, Reply, Request
from ptosim.service.scenarios import runs
from ptosim.service.upgrades.handler import upgrade_program

METHODS: list[Method[Any, Any]] = []


def _method(
    route: str,
    handler: Callable[[Context, Request], Reply],
    access: Access,
    body: str = "*",
    quick: bool = False,
    despite_damage: bool = False,
    file: str | None = None,
) -> Method[Request, Reply]:
    verb, path = route.replace(" S", " /v1/sessions/{session_id}").split()
    method = Method(
        key=handler.__name__,
        name=handler.__name__.title().replace("_", ""),
        verb=verb,
        path=path,
        path_fields=tuple(re.findall(r"{(\w+)}", path)),
        body=body if verb in ("POST", "PUT") else None,
        file=file,
        access=access,
        request=handler.__annotations__["request"],
        reply=handler.__annotations__["return"],
        handler=handler,
        summary=getdoc(handler) or "",
        quick=quick,
        despite_damage=despite_damage,
    )
    METHODS.append(method)
    return method


_quick = partial(_method, quick=True)
_NONE, _READ, _WRITE = Access

# Routes are tried in this order, so the busiest come first.
DISPATCH = _quick("POST S:dispatch", execution.dispatch, _WRITE)
QUERY = _quick("POST S:query", execution.query, _READ)

READ_TILE_DATA = _quick("GET S/tiles/{index}/data", tiles.read_tile_data, _READ)
WRITE_TILE_DATA = _quick("PUT S/tiles/{index}/data", tiles.write_tile_data, _WRITE, "data")
ALLOCATE_TILE = _quick("POST S/tiles", tiles.allocate_tile, _WRITE)
LIST_TILES = _quick("GET S/tiles", tiles.list_tiles, _READ)
GET_TILE = _quick("GET S/tiles/{index}", tiles.get_tile, _READ)
RELEASE_TILE = _quick("DELETE S/tiles/{index}", tiles.release_tile, _WRITE)

READ_GPRS = _quick("GET S/gprs", sessions.read_gprs, _READ)
WRITE_GPRS = _quick("PUT S/gprs", sessions.write_gprs, _WRITE)
READ_SCALARS = _quick("GET S/scalars", sessions.read_scalars, _READ)
WRITE_SCALARS = _quick("PUT S/scalars", sessions.write_scalars, _WRITE)
READ_MEMORY = _quick("GET S/memory", sessions.read_memory, _READ)
WRITE_MEMORY = _quick("PUT S/memory", sessions.write_memory, _WRITE, "data")

RESUME_PROGRAM = _method("POST S:resume", programs.resume_program, _WRITE)
LOAD_PROGRAM = _method("POST S:load", programs.load_program, _WRITE, file="program")
UNLOAD_PROGRAM = _method("DELETE S/program", programs.unload_program, _WRITE)
EXPLAIN_SESSION = _method("POST S:why", why.explain_session, _READ)
READ_FILES = _method("GET S/files", programs.read_files, _READ)

BIND_BUNDLE = _quick("PUT S/bundle", execution.bind_bundle, _WRITE, "bundle")
GET_BUNDLE = _quick("GET S/bundle", execution.get_bundle, _READ)
DROP_BUNDLE = _quick("DELETE S/bundle", execution.drop_bundle, _WRITE)
COMMIT_BUNDLE = _quick("POST S/bundle:commit", execution.commit_bundle, _WRITE)
GET_FAULT = _quick("GET S/fault", execution.get_fault, _READ)
CLEAR_FAULT = _quick("DELETE S/fault", execution.clear_fault, _WRITE)

CREATE_SESSION = _method("POST /v1/sessions", sessions.create_session, _NONE)
LIST_SESSIONS = _method("GET /v1/sessions", sessions.list_sessions, _NONE)
FORK_SESSION = _method("POST S:fork", sessions.fork_session, _READ)
RESET_SESSION = _method("POST S:reset", sessions.reset_session, _WRITE, despite_damage=True)
SHARE_SESSION = _method("POST S:share", sessions.share_session, _WRITE)
UPDATE_SESSION = _method("POST S:update", sessions.update_session, _WRITE)
SET_EXPIRY = _method("PUT S/expiry", sessions.set_expiry, _WRITE)
EXPORT_SESSION = _method("GET S:export", sessions.export_session, _READ)
IMPORT_SESSION = _method("POST /v1/sessions:import", sessions.import_session, _NONE, "data")
GET_SESSION = _method("GET S", sessions.get_session, _READ, despite_damage=True)
DELETE_SESSION = _method("DELETE S", sessions.delete_session, _WRITE, despite_damage=True)

RUN_SCENARIOS = _method("POST /v1/runs", runs.run_scenarios, _NONE, "data")
EXPLAIN_RUN = _method("POST /v1/runs:why", why.explain_run, _NONE, file="scenario")
DIFF_RUNS = _method("POST /v1/runs:diff", diff.diff_runs, _NONE)
TRACE_RUN = _method("POST /v1/runs:trace", trace.trace_run, _NONE, file="scenario")
EXEC_PROGRAM = _method("POST /v1/programs:exec", programs.exec_program, _NONE, file="program")
CHECK_PROGRAM = _method("POST /v1/programs:check", checks.check_program, _NONE, file="program")
UPGRADE_PROGRAM = _method("POST /v1/programs:upgrade", upgrade_program, _NONE, file="program")
ASSEMBLE = _method("POST /v1/programs:assemble", reference.assemble, _NONE)
DISASSEMBLE = _method("POST /v1/programs:disassemble", reference.disassemble, _NONE)
DECODE_ARRAY = _method("POST /v1/arrays:decode", arrays.decode_array, _NONE)
LIST_OPERATIONS = _method("GET /v1/operations", reference.list_operations, _NONE)
LIST_RULES = _method("GET /v1/rules", reference.list_rules, _NONE)
GET_RULE = _method("GET /v1/rules/{id}", reference.get_rule, _NONE)
LIST_WARNINGS = _method("GET /v1/warnings", reference.list_warnings, _NONE)
GET_WARNING = _method("GET /v1/warnings/{id}", reference.get_warning, _NONE)
LIST_REVISIONS = _method("GET /v1/revisions", reference.list_revisions, _NONE)
GET_REVISION = _method("GET /v1/revisions/{isa}", reference.get_revision, _NONE)
