"""Commands as values. Machine words, assembly text and binding records all become these."""

from attrs import evolve, frozen

from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.named import Named
from ptosim.engine.isa.registers import ALL_PES, Hand, TileName


class Family(Named):
    """TileDecodeFamily: which table a BSTART's selector indexes."""

    TEPL = 0
    TLSU = 1
    CUBE = 2


@frozen(cache_hash=True)
class Start:
    """The BSTART of a tile bundle. A type of None is DTYPE_NONE."""

    family: Family
    selector: int
    data_type: DataType | None


class BlockKind(Named):
    """With the codes that LSRGET shows. The last three are the families of tile bundles."""

    STD = 0
    FP = 1
    SYS = 2
    TEPL = 5
    TLSU = 6
    CUBE = 7


class Transfer(Named):
    """Where a block goes when it commits, with the codes that LSRGET shows."""

    FALL = 0
    DIRECT = 1
    COND = 2
    CALL = 3
    RET = 4
    IND = 5
    ICALL = 6


@frozen(cache_hash=True)
class BlockStart:
    """The BSTART of a scalar block. A kind of "" is a STD block in a form that names no kind."""

    kind: str = "STD"
    bits: int = 16
    transfer: Transfer = Transfer.FALL
    offset: int = 0
    """To the target of DIRECT, COND or CALL, in halfwords."""
    return_offset: int = 0
    """For a CALL or ICALL of 32 bits, from its second halfword to where it returns, likewise."""


@frozen(cache_hash=True)
class Stop:
    """C.BSTOP, BSTOP or L.BSTOP."""

    bits: int = 32


@frozen(cache_hash=True)
class DataAttributes:
    """B.DATR. The defaults are fields of zero, but for the type, which is DTYPE_NONE."""

    data_type: DataType | None = None
    data_layout: DataLayout = DataLayout.NORM
    pad_value: Pad = Pad.Zero
    comparison_mode: Comparison = Comparison.EQ
    rounding_mode: Rounding | None = None
    saturating: bool = False
    canonicalize: bool = False
    mask_inverted: bool = False
    mask_zeroes: bool = False
    """PredInv and Zero, for an execution mask."""


@frozen(cache_hash=True)
class FixedPointAttributes:
    """B.FPATR."""

    pre_quant_mode: int = 0
    relu_mode: int = 0
    group_n_code: int = 0
    row_max_en: bool = False
    group_max_en: bool = False
    row_max_init: bool = False
    max_abs_en: bool = False
    trans_a: bool = False
    trans_b: bool = False
    c_scale_en: bool = False


@frozen(cache_hash=True)
class ControlAttributes:
    """B.CATR."""

    trap_enabled: bool = False
    atomic: bool = False
    acquire: bool = False
    release: bool = False
    far: bool = False
    dimension_reduction: bool = False


@frozen(cache_hash=True)
class Hint:
    """B.HINT with branch, temperature and prefetch advice."""

    branch_valid: bool = False
    branch_likely: bool = False
    temperature: int = 0
    prefetch_size: int = 0


@frozen(cache_hash=True)
class TraceHint:
    """B.HINT TRACE, which also commits the open bundle and opens a scalar block."""

    end: bool = False


@frozen(cache_hash=True)
class Dimension:
    """B.DIM or C.B.DIMI: LB`index` is the low 16 bits of GPR `register` plus `immediate`."""

    index: int
    immediate: int
    register: int = 0
    compressed: bool = False
    latched: tuple[int, ...] = ()
    """The register's value on each PE, once the command has run."""


@frozen(cache_hash=True)
class ScalarBinding:
    """B.IOR. An unused slot holds register 0."""

    sources: tuple[int, ...] = (0, 0, 0)
    destination: int = 0
    execution_mask: bool = False
    """Its last registers hold one."""


@frozen(cache_hash=True)
class TileBinding:
    """B.IOT: up to two sources, and a destination if it names a hand."""

    sources: tuple[TileName, ...] = ()
    hand: Hand | None = None
    size_code: int = 0
    pe_mask: int = ALL_PES
    last: bool = False
    last_use: int = 0
    """Bit n says that this is source n's last use."""


@frozen(cache_hash=True)
class SharedBinding:
    """B.IOS: a destination if it has a size, else a source."""

    shared_id: int
    size_code: int = 0
    pe_mask: int = ALL_PES
    last_use: bool = False


@frozen(cache_hash=True)
class Subview:
    """B.SUBVIEW: narrows a source of the binding before it. The offset is in cells."""

    source_select: int
    register: int
    immediate: int
    size_code: int
    latched: tuple[int, ...] = ()


@frozen(cache_hash=True)
class Assemble:
    """B.ASSEMBLE: makes the destination of the binding before it part of a parent tile."""

    init: bool
    last: bool
    register: int
    immediate: int
    size_code: int
    latched: tuple[int, ...] = ()


@frozen(cache_hash=True)
class ScalarInstruction:
    """A scalar instruction, with its encoding's fields by name."""

    mnemonic: str
    fields: tuple[tuple[str, int], ...]


@frozen(cache_hash=True)
class Illegal:
    """A word that is no instruction. `reason` says which field, where a form came close."""

    word: int
    bits: int
    reason: str
    mnemonic: str | None = None
    """Of the form that it matches, if only a field is out of range."""


HeaderCommand = (
    DataAttributes
    | FixedPointAttributes
    | ControlAttributes
    | Hint
    | Dimension
    | ScalarBinding
    | TileBinding
    | SharedBinding
    | Subview
    | Assemble
)
Opening = Start | BlockStart | TraceHint
"""The commands that open a block."""
Latching = Dimension | Subview | Assemble
"""The header commands that read a register as they run, and not when their bundle commits."""
Command = Opening | Stop | HeaderCommand | ScalarInstruction | Illegal


def keeping(command: Command) -> Command:
    """The same, with `.reuse` on every source."""
    if isinstance(command, TileBinding):
        return evolve(command, last_use=0)
    return evolve(command, last_use=False) if isinstance(command, SharedBinding) else command
