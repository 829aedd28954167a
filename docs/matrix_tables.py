"""The tables of matrix.md."""

from docs.tables import table
from ptosim.engine.isa.registers import PES
from ptosim.engine.ops.families.matrix.fixed_point import (
    FP19_SHIFT,
    GROUP_COLUMNS,
    MODES,
    OFFSET_AT,
    RELU_MODES,
    SHIFT_AT,
    Mode,
)
from ptosim.engine.ops.families.matrix.terms import rows_of
from ptosim.engine.revisions import DEFAULT

_WIDTHS = ", ".join(map(str, GROUP_COLUMNS[1:-1])) + f" or {GROUP_COLUMNS[-1]}"
_FIELDS = {
    "pre_quant_mode": ("`PreMode=`", "The [output type and quantisation](#premode)"),
    "relu_mode": ("`PostMode=`", "The kind of [ReLU](#postmode)"),
    "group_n_code": (
        "`GroupNCode=`",
        f"With GroupMaxEn, 1 to {len(GROUP_COLUMNS) - 1} for groups of {_WIDTHS} columns. "
        "Otherwise 0",
    ),
    "row_max_en": ("`RowMax`", "Also give the maximum of each row"),
    "group_max_en": ("`GroupMax`", "Also give the maximum of each group of columns in each row"),
    "row_max_init": ("`RowMaxInit`", "Include earlier maxima in the row maxima. Needs RowMaxEn"),
    "max_abs_en": ("`MaxAbs`", "Take the maxima of absolute values. Needs RowMaxEn or GroupMaxEn"),
    "trans_a": ("`TransposeA`", "A is stored K×M. It must be Shared"),
    "trans_b": ("`TransposeB`", "B is stored N×K. It must be Shared"),
    "c_scale_en": (
        "`CScale`",
        "Divide each row of C by 2ⁿ, with that row's n from the CScale tile. Only for TMATMUL.ACC "
        "and TMATMULMX.ACC, with an FP32 accumulator",
    ),
}
_RELUS = (
    ("Treated like any other", "None"),
    ("Replaced by zero", "None"),
    ("Multiplied by one slope", "A GPR"),
    ("Multiplied by its column's slope", "A tile"),
)
_SOURCES = {None: "None", "scalar": "A GPR", "vector": "A tile"}


def _bits(lowest: int, width: int) -> str:
    return f"{lowest + width - 1}:{lowest}" if width > 1 else str(lowest)


def _field(number: int, name: str) -> tuple[object, ...]:
    field = DEFAULT.encodings.field("B.FPATR", name)
    return number, field.name, _bits(*field.pieces[0]), *_FIELDS[name]


def _pre_mode(code: int, mode: Mode) -> tuple[object, ...]:
    word = [f"Scale in {_bits(FP19_SHIFT, 19)}"] * bool(mode.parameter)
    word += [f"offset in {_bits(OFFSET_AT, mode.offset_bits)}"] * bool(mode.offset_bits)
    return (
        f"`{mode.name}`",
        code,
        mode.accumulator or "Any",
        mode.output or "The same",
        _SOURCES[mode.parameter],
        f"Shift in {_bits(SHIFT_AT, 4)}" if mode.shifts else ", ".join(word),
        "Down" if mode.shifts else mode.rounding or "B.DATR's",
    )


def _shares(m: int) -> tuple[object, ...]:
    shares = (rows_of(m, pe) for pe in PES)
    return m, *(f"{each[0]} to {each[-1]}" if each else "None" for each in shares)


def matrix_tables() -> dict[str, str]:
    (form,) = (each for each in DEFAULT.command_forms if each.mnemonic == "B.FPATR")
    relus = enumerate(zip(RELU_MODES, _RELUS, strict=True))
    return {
        "fields": table(
            ("", "Field", "Bits", "In the one-line form", "Meaning"),
            (_field(*each) for each in enumerate(form.operands, 1)),
        ),
        "pre-modes": table(
            ("PreMode", "Code", "Accumulator", "Output", "Parameter", "Its bits", "Rounding"),
            (_pre_mode(*each) for each in MODES.items()),
        ),
        "post-modes": table(
            ("PostMode", "Code", "A negative sum is", "Parameter"),
            ((f"`{name}`", code, *words) for code, (name, words) in relus),
        ),
        "shares": table(
            ("M", *(f"Rows of PE{pe}" for pe in PES)), map(_shares, (16, 40, 64, 72, 128))
        ),
    }
