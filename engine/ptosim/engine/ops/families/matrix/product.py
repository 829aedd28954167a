"""One matrix product as its header, or a direct instruction, describes it."""

from attrs import field, frozen

from ptosim.engine.bundle.call import Controls, Operand
from ptosim.engine.isa.commands import FixedPointAttributes
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.ops.families.matrix.fixed_point import MODES, VECTOR_RELU, Mode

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
    def matrices(self) -> tuple[str, str]:
        return ("left-vector", "right-matrix") if self.vector else ("left", "right")

    def around(self, *roles: str) -> list[str]:
        """The accumulator comes before the matrices, and the bias after them."""
        before = [ACCUMULATOR] * (self.addend == ACCUMULATOR)
        return [*before, *roles, *[BIAS] * (self.addend == BIAS)]


@frozen
class Scale:
    """How an MX type is scaled: by one element of this type for each group along K."""

    data_type: DataType
    group: int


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
    def roles(self) -> list[str]:
        return [self.role, self.scale_role] if self.scale else [self.role]


def sides(form: Form, left: DataType, right: DataType) -> tuple[Side, Side]:
    a, b = form.matrices
    return Side(a, ROW_SCALE, left, form.mx), Side(b, COLUMN_SCALE, right, form.mx)


def accumulator_type(data_type: DataType) -> DataType:
    """TileMatrixAccumulatorDataType."""
    if data_type.is_floating:
        return DataType.FP32
    return DataType.S32 if data_type.is_signed else DataType.U32


@frozen
class Product:
    form: Form
    left: Side
    right: Side
    rows: range
    """The rows of the whole product that this PE computes."""
    n: int
    k: int
    fixed_point: FixedPointAttributes = field(factory=FixedPointAttributes)
    sources: tuple[Operand, ...] = ()

    @property
    def m(self) -> int:
        return len(self.rows)

    @property
    def accumulator_type(self) -> DataType:
        return accumulator_type(self.left.data_type)

    @property
    def mode(self) -> Mode:
        return MODES[self.fixed_point.pre_quant_mode]

    @property
    def output_type(self) -> DataType:
        return self.mode.output or self.accumulator_type

    @property
    def local_roles(self) -> list[str]:
        """The sources of a bundle's B.IOT commands, in order."""
        local = [role for side in (self.left, self.right) if not side.shared for role in side.roles]
        optional = {
            C_SCALE: self.fixed_point.c_scale_en,
            ROW_MAX_IN: self.fixed_point.row_max_init,
            QUANT: self.mode.parameter == "vector",
            SLOPES: self.fixed_point.relu_mode == VECTOR_RELU,
        }
        return self.form.around(*local) + [role for role in optional if optional[role]]

    @property
    def destination_roles(self) -> list[str]:
        row, group = self.fixed_point.row_max_en, self.fixed_point.group_max_en
        return ["destination", *[ROW_MAX_OUT] * row, *[GROUP_MAX_OUT] * group]

    def get(self, role: str) -> Operand | None:
        return next((source for source in self.sources if source.role == role), None)

    def __getitem__(self, role: str) -> Operand:
        return next(source for source in self.sources if source.role == role)

    def groups(self, scale: Scale) -> int:
        """TileMXScaleGroupCount."""
        return -(-self.k // scale.group)


@frozen(cache_hash=True, kw_only=True)
class BundleControls(Controls):
    """A bundle's schema must check every source before allocation, and hands on what it found."""

    product: Product
