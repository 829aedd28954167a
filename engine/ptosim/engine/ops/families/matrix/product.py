"""The forms of a matrix product, the roles of its operands, and one product as a value."""

from collections.abc import Mapping

from attrs import frozen

from ptosim.engine.bundle.run import Operand
from ptosim.engine.isa.commands import FixedPointAttributes
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.ops.families.matrix.fixed_point import MODES, Mode

ORDINARY_TYPES = data_types(
    "FP32 TF32 HF32 FP16 BF16 HiF8 E4M3 E5M2 E3M2 E2M3 E2M1X2 E1M2X2 S16 S8 S4X2 U16 U8 U4X2"
)
MX_TYPES = data_types("FP16 BF16 E4M3 E5M2 E2M1X2 E1M2X2 HiF4X2")

# The roles of the operands, but for those of the two matrices themselves.
ACCUMULATOR, BIAS, C_SCALE = "accumulator", "bias", "c-scale"
ROW_SCALE, COLUMN_SCALE = "row-scale", "column-scale"
ROW_MAX_IN, QUANT, SLOPES = "row-max-in", "quant-parameters", "relu-parameters"
ROW_MAX_OUT, GROUP_MAX_OUT = "row-max-out", "group-max-out"

QUANT_GPR, SLOPE_GPR = "post_quant_param", "post_lrelu_param"


@frozen
class Form:
    """What sets the twelve operations apart."""

    vector: bool
    mx: bool
    addend: str | None
    """BIAS or ACCUMULATOR."""

    @property
    def types(self) -> tuple[DataType, ...]:
        return MX_TYPES if self.mx else ORDINARY_TYPES

    @property
    def scales_c(self) -> bool:
        """TileMatrixFunctionAllowsCScale."""
        return self.addend == ACCUMULATOR and not self.vector

    @property
    def matrices(self) -> tuple[str, str]:
        return ("left-vector", "right-matrix") if self.vector else ("left", "right")

    def around(self, *roles: str) -> tuple[str, ...]:
        """The accumulator comes before the matrices, and the bias after them."""
        if self.addend == ACCUMULATOR:
            return ACCUMULATOR, *roles
        return (*roles, BIAS) if self.addend == BIAS else roles


@frozen
class Scale:
    """How an MX type is scaled: by one element of this type for each group along K."""

    data_type: DataType
    group: int

    def groups(self, k: int) -> int:
        """TileMXScaleGroupCount."""
        return -(-k // self.group)


_E8M0 = Scale(DataType.E8M0, 32)
_SCALES = {
    **dict.fromkeys(data_types("E4M3 E5M2 E2M1X2 E1M2X2"), _E8M0),
    DataType.HiF4X2: Scale(DataType.U32, 64),
}


@frozen
class Side:
    """A or B, with its scale."""

    role: str
    scale_role: str
    data_type: DataType
    mx: bool
    shared: bool = False
    transposed: bool = False

    @property
    def scale(self) -> Scale | None:
        return _SCALES.get(self.data_type) if self.mx else None

    @property
    def roles(self) -> tuple[str, ...]:
        return (self.role, self.scale_role) if self.scale else (self.role,)


def accumulator_type(data_type: DataType) -> DataType:
    """TileMatrixAccumulatorDataType."""
    if data_type.is_floating:
        return DataType.FP32
    return DataType.S32 if data_type.is_signed else DataType.U32


@frozen
class Product:
    """What the kernel needs to know, once the checks have passed."""

    left: Side
    right: Side
    rows: range
    """The rows of the whole product that this PE computes."""
    n: int
    k: int
    fixed_point: FixedPointAttributes
    operands: Mapping[str, Operand]
    """By role."""
    scales_turn: bool
    final_maxima: bool
    """The maxima are those of D, and not of the accumulator."""

    @property
    def accumulator_type(self) -> DataType:
        return accumulator_type(self.left.data_type)

    @property
    def mode(self) -> Mode:
        return MODES[self.fixed_point.pre_quant_mode]

    def flips(self, side: Side) -> tuple[bool, bool]:
        """Whether K runs down a side's matrix as it is stored, and whether down its scale.

        B's Local scale is stored N×G, but a Shared one may lie as its matrix does.
        """
        flip = side.transposed != (side is self.right)
        return flip, flip and side.shared and self.scales_turn
