"""The bundles that most programs are made of, which `ptosim compile` runs to find their kernels."""

from itertools import product

from ptosim.client import Program, TileType, connect

_FLOATS = "FP32", "FP16", "BF16"
_SHAPES = (8, 16), (16, 32), (8, 1), (16, 1)
"""A kernel is compiled for 8 or 16 elements at a time, whichever a row or a column has."""
_ARITHMETIC = "ADD", "SUB", "MUL", "MAX", "MIN"


def run_common_kernels() -> None:
    programs = [_vectors(kind, *shape) for kind, shape in product((*_FLOATS, "S32"), _SHAPES)]
    programs += [_product(*each) for each in product((*_FLOATS, "E4M3"), (16, 32))]
    programs += [_quantised(*shape) for shape in _SHAPES[:2]]
    with connect() as client:
        for program in programs:
            with client.create_session(tile_lifetime="recycle") as session:
                session.run(program)


def _vectors(kind: str, rows: int, columns: int) -> Program:
    p, floats = Program(), kind in _FLOATS
    tile = p.TEXPANDS(1, out=TileType(kind, rows, columns), to="m")
    line = p.TEXPANDS(1, out=TileType(kind, rows, 1), to="m")
    p.TEXPANDS(0, out=tile.type)
    for name in (*_ARITHMETIC, "DIV") if floats else _ARITHMETIC:
        getattr(p, f"T{name}")(tile, tile)
        getattr(p, f"T{name}S")(tile, 1)
        if columns > 1:
            getattr(p, f"TROWEXPAND{name}")(tile, line)
    functions = ("EXP", "LOG", "RECIP", "SQRT", "RSQRT") if floats else ()
    for name in ("ABS", "NEG", "RELU", *functions):
        getattr(p, f"T{name}")(tile)
    if columns > 1:
        for name in ("SUM", "MAX", "MIN"):
            getattr(p, f"TROW{name}")(tile, out=line.type)
            getattr(p, f"TCOL{name}")(tile, out=TileType(kind, 1, columns))
    for other in (*_FLOATS, "E4M3", "S32") if kind == "FP32" else ["FP32"]:
        if other != kind and columns > 1:
            p.TCVT(p.TCVT(tile, out=TileType(other, rows, columns)), out=tile.type)
    p.TSTORE(p.TLOAD(0, out=tile.type), 0)
    return p


def _quantised(rows: int, columns: int) -> Program:
    """As a rule, a conversion to eight bits saturates."""
    p = Program()
    tile = p.TEXPANDS(1, out=TileType("FP32", rows, columns), to="m")
    p.TCVT(tile, out=TileType("E4M3", rows, columns), attributes="RNE, sat")
    narrow = p.TQUANT(tile, 1.0, out=TileType("S8", rows, columns), attributes="sat")
    p.TSTORE(p.TDEQUANT(narrow, 1.0, out=tile.type), 0)
    return p


def _product(kind: str, columns: int) -> Program:
    p = Program()
    left = p.TLOAD(0, out=TileType(kind, 16, 32, "CUBE_M16"))
    right = p.TLOAD(0, out=TileType(kind, 32, columns, "CUBE_N8"))
    total = p.TMATMUL(left, right, out=TileType("FP32", 16, columns, "CUBE_M16"))
    p.TSTORE(p.TMATMUL_ACC(total, left, right), 0)
    return p
