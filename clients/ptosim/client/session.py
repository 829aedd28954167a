"""One session: its tiles, registers and memory, and the programs that run on them."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ptosim.client import arrays
from ptosim.client.arrays import Array
from ptosim.client.diagnosis import SessionWhyOptions
from ptosim.client.launch import (
    Loadable,
    LoadOptions,
    ResumeOptions,
    Where,
    bytes_of,
    launch_fields,
)
from ptosim.client.program import Operand, Program
from ptosim.client.results import Fault, FaultError, Result, ResumeResult, Tile
from ptosim.engine.isa.datatypes import DataType
from ptosim.schema.execution import QueryResult
from ptosim.schema.programs import LoadResult
from ptosim.schema.sessions import Scalars, SessionInfo
from ptosim.schema.tiles import TileInfo, TileList
from ptosim.service import methods
from ptosim.service.lab.method import Method, Reply
from ptosim.service.wire import reports

if TYPE_CHECKING:
    from ptosim.schema.diagnosis import Chain

TileName = int | str | TileInfo | Tile | Operand
"""A register's number, `t#1`, `S3`, what `allocate` gave, or a result of the last Program."""

Record = Mapping[str, Any]
"""A dict, such as a binding record."""

Runnable = Program | str | bytes | Sequence[str] | Sequence[Record]
"""A Program, assembly text, machine code, hex words, or bundles as binding records."""


class RunOptions(TypedDict, total=False):
    pe: int | Literal["all"]
    check_only: bool
    trace: bool
    origins: bool
    warnings: bool


class Caller(Protocol):
    def __call__(self, method: Method[Any, Reply], /, **fields: object) -> Reply: ...


class Session:
    """One simulated core with its memory, made by a Client.

    `id` identifies it on a server, and `info` holds its options.
    """

    def __init__(self, call: Caller, info: SessionInfo) -> None:
        self._client_call, self.info, self.id = call, info, info.session_id

    def __repr__(self) -> str:
        return f"<Session {self.id}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.delete()

    def fork(self) -> "Session":
        """An independent copy."""
        return Session(self._client_call, self._call(methods.FORK_SESSION))

    def reset(self) -> None:
        """Clear everything but the options."""
        self._call(methods.RESET_SESSION)

    def delete(self) -> None:
        """Delete the session and all that it holds."""
        self._call(methods.DELETE_SESSION)

    def export(self) -> bytes:
        """The whole state as one file, for `Client.import_session`."""
        return self._call(methods.EXPORT_SESSION).data

    def share(self, *readers: str) -> None:
        """Let these owners, and no others, read and fork the session."""
        self.info = self._call(methods.SHARE_SESSION, readers=readers)

    def update(
        self,
        *,
        name: str | None = None,
        add_readers: Sequence[str] = (),
        remove_readers: Sequence[str] = (),
    ) -> None:
        """Rename the session, or add and remove some readers while the others stay."""
        self.info = self._call(
            methods.UPDATE_SESSION,
            name=name,
            add_readers=add_readers,
            remove_readers=remove_readers,
        )

    def set_expiry(self, idle_seconds: int) -> None:
        """Have the session expire once it has gone unused for this long; 0 for never."""
        self.info = self._call(methods.SET_EXPIRY, idle_seconds=idle_seconds)

    def allocate(
        self,
        contents: ArrayLike | None = None,
        data_type: DTypeLike | None = None,
        **descriptor: Any,
    ) -> TileInfo:
        """A new tile, in hand T unless `hand`, `index` or `shared_id` says otherwise.

        The type and shape default to the array's; masked elements are undefined. Other keywords
        are those of the REST call, such as `layout`, `capacity_bytes`, `pe_mask` and `pe`.
        """
        if data_type is not None and not isinstance(data_type, str):
            data_type = str(arrays.type_of(np.dtype(data_type)) or np.dtype(data_type))
        if contents is not None:
            array = arrays.matrix(contents)
            if array.dtype == bool and not data_type:
                descriptor.setdefault("storage_kind", "Predicate")
            known = arrays.type_named(data_type) if data_type else arrays.type_of(array.dtype)
            descriptor |= arrays.contents_fields(array, known)
            data_type = known.name if known else data_type
        return self._call(methods.ALLOCATE_TILE, data_type=data_type, **descriptor)

    def release(self, tile: TileName, *, pe: int | None = None) -> None:
        """Free a tile, with its register and its room in the pool, on one PE or on all."""
        self._call(methods.RELEASE_TILE, index=_name(tile), pe=pe)

    def tiles(self, *, pe: int = 0) -> TileList:
        """The Local and Shared tiles' descriptors, and each pool's use."""
        return self._call(methods.LIST_TILES, pe=pe)

    def tile(self, tile: TileName, *, pe: int = 0) -> Tile:
        """A tile's descriptor and contents."""
        info = self._call(methods.GET_TILE, index=_name(tile), pe=pe, data=True)
        return Tile(info.model_copy(update={"data": None, "defined": None}), arrays.bits_of(info))

    def read(self, tile: TileName, *, pe: int = 0) -> Array:
        """A tile's valid region in its own dtype, masked if any of it is undefined."""
        return self.tile(tile, pe=pe).array

    def write(self, tile: TileName, contents: ArrayLike, *, pe: int | None = None) -> None:
        """Replace a tile's valid region, on one PE or on all."""
        array, name, data_type = arrays.matrix(contents), _name(tile), None
        if np.ma.is_masked(array):
            raise ValueError("a write defines every element; only `allocate` takes a masked array")
        if arrays.is_foreign(array):
            data_type = DataType[self._call(methods.GET_TILE, index=name, pe=pe).data_type]
        fields = arrays.contents_fields(array, data_type)
        self._call(methods.WRITE_TILE_DATA, index=name, pe=pe, **fields)

    def read_gprs(self, *, pe: int = 0) -> dict[str, int]:
        """All 24 of one PE's registers, by name."""
        return self._call(methods.READ_GPRS, pe=pe).gprs

    def write_gprs(self, *, pe: int = 0, **gprs: int | np.generic) -> None:
        """Set registers on one PE, as in `write_gprs(a0=0x1000, a1=np.float32(0.5))`.

        A NumPy float stands for its bits. To set all four PEs, call this once for each.
        """
        words = {name: arrays.word_of(value) for name, value in gprs.items()}
        self._call(methods.WRITE_GPRS, pe=pe, gprs=words)

    def read_memory(
        self, address: int, shape: int | tuple[int, ...], dtype: DTypeLike = np.uint8
    ) -> Array:
        """Memory as an array in row order. `dtype` is NumPy's, or a name such as "BF16"."""
        dtype = arrays.memory_dtype(dtype)
        length = math.prod(np.atleast_1d(shape).tolist()) * dtype.itemsize
        data = self._call(methods.READ_MEMORY, address=int(address), length=length).data
        return np.frombuffer(data, dtype.newbyteorder("<")).reshape(shape).astype(dtype)

    def write_memory(self, address: int, contents: bytes | Array) -> None:
        """Write bytes, or an array in row order."""
        self._call(methods.WRITE_MEMORY, address=int(address), data=bytes_of(contents))

    def read_scalars(self, *, pe: int = 0) -> Scalars:
        """One PE's `pc`, its queues `t` and `u`, and its `flags` and `rounding`."""
        return self._call(methods.READ_SCALARS, pe=pe)

    def write_scalars(self, *, pe: int = 0, **scalars: Where | Sequence[int]) -> None:
        """Set some of what `read_scalars` gives, as in `write_scalars(pc="main", t=[1, 2])`."""
        self._call(methods.WRITE_SCALARS, pe=pe, **scalars)

    def load(self, program: Loadable, **options: Unpack[LoadOptions]) -> LoadResult:
        """Place a whole program and start its PEs, for `resume`. Gives the entry and symbols."""
        return self._call(methods.LOAD_PROGRAM, **launch_fields(program, options))

    def resume(self, **options: Unpack[ResumeOptions]) -> ResumeResult:
        """Run from the PCs until `stop`, a breakpoint, a `step`, a limit, a fault or the end."""
        return ResumeResult.of(self._call(methods.RESUME_PROGRAM, **options))

    def why(
        self, program: Program | str | None = None, **options: Unpack[SessionWhyOptions]
    ) -> "Chain":
        """Run a throw-away copy, and trace one of its values back to where the copy began.

        The copy dispatches `program`, or else resumes the one that is loaded.
        """
        text = None if program is None else str(program)
        return self._call(methods.EXPLAIN_SESSION, assembly=text, **options)

    def unload(self) -> None:
        """Take the program away, and clear its segments. Registers, tiles and other memory stay."""
        self._call(methods.UNLOAD_PROGRAM)

    def written_files(self) -> dict[str, bytes]:
        """The files that the loaded program has written, by name."""
        return self._call(methods.READ_FILES).files

    def run(self, program: Runnable, **options: Unpack[RunOptions]) -> Result:
        """Like `dispatch`, but raise FaultError at a fault.

        If a bundle has to wait for a Shared tile, raise RuntimeError.
        """
        result = self.dispatch(program, **options)
        if result.fault:
            raise FaultError(result.fault)
        if result.waiting:
            raise RuntimeError(reports.wait_text(result.waiting))
        return result

    def dispatch(self, program: Runnable, **options: Unpack[RunOptions]) -> Result:
        """Run a program up to its first fault, which the result holds."""
        if isinstance(program, Program | str):
            text = str(program)
            return Result.of(self._call(methods.DISPATCH, assembly=text, **options), text)
        if isinstance(program, bytes | bytearray):
            return Result.of(self._call(methods.DISPATCH, code=bytes(program), **options))
        if not isinstance(program, Sequence):
            expected = "a Program, text, bytes, or a list of hex words or of records"
            raise TypeError(f"expected {expected}; found {type(program).__name__}")
        form = "commands" if program and isinstance(program[0], str) else "bundles"
        return Result.of(self._call(methods.DISPATCH, **{form: program}, **options))

    def execute(self, op: str, operands: Record, **options: Unpack[RunOptions]) -> Result:
        """Run one operation in the direct form, on tiles that are already allocated.

        `operands` is a dict, whose keys the reference page of operations lists.
        """
        instruction = {"op": op, "operands": {k: _name(v) for k, v in operands.items()}}
        return Result.of(self._call(methods.DISPATCH, instruction=instruction, **options))

    def query(self, check: str, **arguments: TileName) -> QueryResult:
        """Test a tile's contents, as in `query("index_within", tile="t#1", extent=64)`."""
        return self._call(methods.QUERY, check=check, **{k: _name(v) for k, v in arguments.items()})

    def bind(self, bundle: Record) -> Fault | None:
        """Open a bundle from binding records, in place of any open one, without running it."""
        fault = self._call(methods.BIND_BUNDLE, bundle=bundle).fault
        return Fault.of(fault) if fault else None

    def open_bundle(self) -> dict[str, Any] | None:
        """The open bundle as the binding record that `bind` takes, or None."""
        bundle = self._call(methods.GET_BUNDLE).bundle
        return bundle.model_dump(mode="json", exclude_none=True) if bundle else None

    def commit(self, **options: Unpack[RunOptions]) -> Result:
        """Run the open bundle."""
        return Result.of(self._call(methods.COMMIT_BUNDLE, **options))

    def drop_bundle(self) -> None:
        """Drop the open bundle without running it."""
        self._call(methods.DROP_BUNDLE)

    def last_fault(self) -> Fault | None:
        """The fault of the latest dispatch, or None."""
        fault = self._call(methods.GET_FAULT).fault
        return Fault.of(fault) if fault else None

    def clear_fault(self) -> None:
        """Forget the last fault."""
        self._call(methods.CLEAR_FAULT)

    def _call(self, method: Method[Any, Reply], /, **fields: object) -> Reply:
        return self._client_call(method, session_id=self.id, **fields)


def _name(tile: object) -> object:
    if isinstance(tile, Tile):
        tile = tile.info
    if isinstance(tile, TileInfo):
        return tile.index if tile.shared_id is None else f"S{tile.shared_id}"
    if isinstance(tile, np.generic | float):
        return arrays.word_of(tile)
    return tile.name if isinstance(tile, Operand) else tile
