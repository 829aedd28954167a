"""The names of operations that change together."""

_ARITHMETIC = "ADD", "SUB", "MUL", "DIV", "REM", "MAX", "MIN"
_BITWISE = "AND", "OR", "XOR", "SHL", "SHR"
_LINES = "TROW", "TCOL"

BINARY = tuple(f"T{each}" for each in _ARITHMETIC + _BITWISE)
WITH_SCALAR = tuple(f"{each}S" for each in BINARY)
UNARY = "TABS", "TNOT", "TNEG", "TEXP", "TLOG", "TRECIP", "TSQRT", "TRSQRT", "TRELU"
ELEMENTWISE = *BINARY, *WITH_SCALAR, *UNARY, "TFMA"
SELECTIONS = "TSEL", "TSELS"
PREDICATES = "TCMP", "TCMPS", *SELECTIONS
REDUCTIONS = tuple(
    line + each for line in _LINES for each in ("SUM", "MAX", "MIN", "PROD", "ARGMAX", "ARGMIN")
)
EXPANSIONS = tuple(
    f"{line}EXPAND{each}"
    for line in _LINES
    for each in ("", "ADD", "SUB", "MUL", "DIV", "MAX", "MIN", "EXPDIF")
)
MOVES = "TLOAD", "TSTORE"
CELLS = "TPERMUTE", "TSHUF", "TPACK", "TUNPACK"
INDEXED = "MGATHER", "MSCATTER", "MGATHER_MASK", "MSCATTER_MASK", "MGATHER_CAS"
_UPDATES = "MAX", "MIN", "ADD", "INC", "DEC", "AND", "OR", "XOR"
ATOMICS = (
    *(f"MGATHER_{each}" for each in ("EXCH", *_UPDATES)),
    *(f"MSCATTER_{each}" for each in (*_UPDATES, "POPC")),
)
MATRIX = tuple(
    name + scaled + addend
    for name in ("TMATMUL", "TGEMV")
    for scaled in ("", "_MX")
    for addend in ("", "_BIAS", "_ACC")
)
COOPERATIVE = tuple(name for name in MATRIX if name.startswith("TMATMUL"))


def by_axis(names: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Those along rows, and those along columns."""
    return tuple(tuple(name for name in names if name.startswith(line)) for line in _LINES)
