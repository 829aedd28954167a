"""The one table of methods. REST, gRPC, `Stream` and the client are all derived from it.

A handler is imported when its method is first used.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ptosim.service.diagnosis import diff, trace, why
from ptosim.service.handlers import (
    arrays,
    checks,
    execution,
    programs,
    reference,
    sessions,
    tiles,
)
from ptosim.service.lab.method import Access, Handler, Method, Reply, Request
from ptosim.service.scenarios import runs
from ptosim.service.upgrades import handler as upgrades

METHODS: list[Method[Any, Any]] = []


def _method(
    route: str,
    find: Callable[[], Handler[Request, Reply]],
    access: Access,
    body: str = "*",
    quick: bool = False,
    despite_damage: bool = False,
    file: str | None = None,
) -> Method[Request, Reply]:
    verb, path = route.replace(" S", " /v1/sessions/{session_id}").split()
    method = Method(
        verb=verb,
        path=path,
        path_fields=tuple(re.findall(r"{(\w+)}", path)),
        body=body if verb in ("POST", "PUT") else None,
        file=file,
        access=access,
        find=find,
        quick=quick,
        despite_damage=despite_damage,
    )
    METHODS.append(method)
    return method


_quick = partial(_method, quick=True)
_NONE, _READ, _WRITE = Access

# Routes are tried in this order, so the busiest come first.
DISPATCH = _quick("POST S:dispatch", lambda: execution.dispatch, _WRITE)
QUERY = _quick("POST S:query", lambda: execution.query, _READ)

READ_TILE_DATA = _quick("GET S/tiles/{index}/data", lambda: tiles.read_tile_data, _READ)
WRITE_TILE_DATA = _quick("PUT S/tiles/{index}/data", lambda: tiles.write_tile_data, _WRITE, "data")
ALLOCATE_TILE = _quick("POST S/tiles", lambda: tiles.allocate_tile, _WRITE)
LIST_TILES = _quick("GET S/tiles", lambda: tiles.list_tiles, _READ)
GET_TILE = _quick("GET S/tiles/{index}", lambda: tiles.get_tile, _READ)
RELEASE_TILE = _quick("DELETE S/tiles/{index}", lambda: tiles.release_tile, _WRITE)

READ_GPRS = _quick("GET S/gprs", lambda: sessions.read_gprs, _READ)
WRITE_GPRS = _quick("PUT S/gprs", lambda: sessions.write_gprs, _WRITE)
READ_SCALARS = _quick("GET S/scalars", lambda: sessions.read_scalars, _READ)
WRITE_SCALARS = _quick("PUT S/scalars", lambda: sessions.write_scalars, _WRITE)
READ_MEMORY = _quick("GET S/memory", lambda: sessions.read_memory, _READ)
WRITE_MEMORY = _quick("PUT S/memory", lambda: sessions.write_memory, _WRITE, "data")

RESUME_PROGRAM = _method("POST S:resume", lambda: programs.resume_program, _WRITE)
LOAD_PROGRAM = _method("POST S:load", lambda: programs.load_program, _WRITE, file="program")
UNLOAD_PROGRAM = _method("DELETE S/program", lambda: programs.unload_program, _WRITE)
EXPLAIN_SESSION = _method("POST S:why", lambda: why.explain_session, _READ)
READ_FILES = _method("GET S/files", lambda: programs.read_files, _READ)

BIND_BUNDLE = _quick("PUT S/bundle", lambda: execution.bind_bundle, _WRITE, "bundle")
GET_BUNDLE = _quick("GET S/bundle", lambda: execution.get_bundle, _READ)
DROP_BUNDLE = _quick("DELETE S/bundle", lambda: execution.drop_bundle, _WRITE)
COMMIT_BUNDLE = _quick("POST S/bundle:commit", lambda: execution.commit_bundle, _WRITE)
GET_FAULT = _quick("GET S/fault", lambda: execution.get_fault, _READ)
CLEAR_FAULT = _quick("DELETE S/fault", lambda: execution.clear_fault, _WRITE)

CREATE_SESSION = _method("POST /v1/sessions", lambda: sessions.create_session, _NONE)
LIST_SESSIONS = _method("GET /v1/sessions", lambda: sessions.list_sessions, _NONE)
FORK_SESSION = _method("POST S:fork", lambda: sessions.fork_session, _READ)
RESET_SESSION = _method("POST S:reset", lambda: sessions.reset_session, _WRITE, despite_damage=True)
SHARE_SESSION = _method("POST S:share", lambda: sessions.share_session, _WRITE)
UPDATE_SESSION = _method("POST S:update", lambda: sessions.update_session, _WRITE)
SET_EXPIRY = _method("PUT S/expiry", lambda: sessions.set_expiry, _WRITE)
EXPORT_SESSION = _method("GET S:export", lambda: sessions.export_session, _READ)
IMPORT_SESSION = _method("POST /v1/sessions:import", lambda: sessions.import_session, _NONE, "data")
GET_SESSION = _method("GET S", lambda: sessions.get_session, _READ, despite_damage=True)
DELETE_SESSION = _method("DELETE S", lambda: sessions.delete_session, _WRITE, despite_damage=True)

RUN_SCENARIOS = _method("POST /v1/runs", lambda: runs.run_scenarios, _NONE, "data")
EXPLAIN_RUN = _method("POST /v1/runs:why", lambda: why.explain_run, _NONE, file="scenario")
DIFF_RUNS = _method("POST /v1/runs:diff", lambda: diff.diff_runs, _NONE)
TRACE_RUN = _method("POST /v1/runs:trace", lambda: trace.trace_run, _NONE, file="scenario")
EXEC_PROGRAM = _method(
    "POST /v1/programs:exec", lambda: programs.exec_program, _NONE, file="program"
)
CHECK_PROGRAM = _method(
    "POST /v1/programs:check", lambda: checks.check_program, _NONE, file="program"
)
UPGRADE_PROGRAM = _method(
    "POST /v1/programs:upgrade", lambda: upgrades.upgrade_program, _NONE, file="program"
)
ASSEMBLE = _method("POST /v1/programs:assemble", lambda: reference.assemble, _NONE)
DISASSEMBLE = _method("POST /v1/programs:disassemble", lambda: reference.disassemble, _NONE)
DECODE_ARRAY = _method("POST /v1/arrays:decode", lambda: arrays.decode_array, _NONE)
LIST_OPERATIONS = _method("GET /v1/operations", lambda: reference.list_operations, _NONE)
LIST_RULES = _method("GET /v1/rules", lambda: reference.list_rules, _NONE)
GET_RULE = _method("GET /v1/rules/{id}", lambda: reference.get_rule, _NONE)
LIST_WARNINGS = _method("GET /v1/warnings", lambda: reference.list_warnings, _NONE)
GET_WARNING = _method("GET /v1/warnings/{id}", lambda: reference.get_warning, _NONE)
LIST_REVISIONS = _method("GET /v1/revisions", lambda: reference.list_revisions, _NONE)
GET_REVISION = _method("GET /v1/revisions/{isa}", lambda: reference.get_revision, _NONE)
