"""Why a value is what it is, where two runs part, and what a run does on its way.

Each of these calls runs the program afresh, and keeps nothing. Values travel as text, since they
may be NaN or infinite.
"""

from typing import Annotated

from pydantic import Field

from ptosim.schema.common import SessionRequest
from ptosim.schema.fields import Agent, Binary, Model, Pe, Unsigned, between, from_commas
from ptosim.schema.options import Bounds, Name, Question
from ptosim.schema.places import WarningInfo
from ptosim.schema.programs import ExecRequest


class Subject(Model):
    """What to run: one of these two."""

    scenario: Binary | None = None
    """A file of one scenario, in YAML or JSON. Over REST it may be the whole body, as YAML."""
    exec: ExecRequest | None = None
    """A whole program, as ExecProgram takes it."""


class ExplainRunRequest(Question, Subject):
    """A run, and a value in it."""


class ExplainSessionRequest(Question, Bounds, SessionRequest):
    """A copy of the session resumes its loaded program, or else dispatches `assembly`.

    A session keeps no history. To explain what one has done, ask a fork that was made before.
    """

    assembly: str | None = None
    agent: Agent = 0
    """Who runs `assembly`, as a dispatch's `pe`."""


class Maker(Model):
    """One run of a tile bundle or of a scalar instruction."""

    operation: str
    """A tile operation's name, or a scalar instruction as text."""
    pe: int
    line: int | None = None
    pc: Unsigned | None = None
    symbol: str | None = None
    command: int | None = None
    """Its position, in code that has neither lines nor addresses."""
    turn: Unsigned | None = None
    """For a bundle: this was the PE's nth run of it, from 1."""
    turns: Unsigned | None = None
    """How many there were in all."""


class Value(Model):
    """An element of a tile or of memory, or a register."""

    name: str
    """As the program has it: "t#1", "S0", "a4", or "memory". A new Local tile has its hand's."""
    element: list[int] = []
    """In a tile, the row and column."""
    address: Unsigned | None = None
    symbol: str | None = None
    """The same address, as in "y+0x10"."""
    data_type: str | None = None
    value: str
    bits: str | None = None
    """In hex, unless it is undefined or not known."""


class Spread(Model):
    """Many values, summed up. NaNs count in none of `least`, `greatest` and `sum`."""

    count: int
    least: str
    greatest: str
    sum: str
    """In binary64."""
    zeros: int
    nans: int
    infinities: int


class Ingredient(Model):
    """A value that went into another, and where it came from."""

    role: str
    """As the operation's entry has it, such as "left" or "row-stride-bytes"."""
    value: Value
    """Of many, the one that is followed: a NaN, an infinity, the one chosen, or the largest."""
    rows: list[int] = []
    """Where many elements went in, the first and the last of their rows."""
    columns: list[int] = []
    spread: Spread | None = None
    steers: bool = False
    """It is an address, a stride or a dimension, which is followed only with `addresses`."""
    origin: str
    """Either "made" by the run, "given" before it, "unwritten" by anything, or "unknown"."""
    makers: list[Maker] = []
    """If it was made: by one, or by several stores that each wrote a part."""
    links: list[int] = []
    """Their places among the chain's `links`, if they were followed."""
    doubtful: bool = False
    """In a long run, something later may have written the same value there again."""


class Link(Model):
    """One value, and what it was made of."""

    maker: Maker
    result: Value
    ingredients: list[Ingredient]
    products: Spread | None = None
    """In a matrix product, those that are added up, before any scales."""
    exact: bool
    """If false, ptosim knows only that the result comes from somewhere in these ingredients."""
    arose: bool
    """The result is a NaN and no ingredient is, or it is infinite and they are all finite."""


class Chain(Model):
    """How a value was made, back to the inputs."""

    subject: Ingredient | None = None
    """Absent only if none was named, and nothing is found wrong."""
    expected: str | None = None
    """What a scenario expects in its place, if that is something else."""
    links: list[Link]
    """The latest first, so that each comes before those of its ingredients."""
    notes: list[str]
    """Where a NaN arose, where the chain was cut, and how the run ended if not well."""
    warnings: list[WarningInfo]
    """Those of the whole run."""
    text: str
    """All of it, as `ptosim why` prints it."""

    def __str__(self) -> str:
        return self.text


class DiffRunsRequest(Model):
    """Run `a`, and one of `b` and `against`."""

    a: Subject
    b: Subject | None = None
    against: Binary | None = None
    """A commit trace as QEMU writes it: a line of JSON for each instruction."""
    outputs: Annotated[list[Name], Field(max_length=4096), from_commas] = []
    """With `b`, the memory that counts: each a symbol, or "WHERE:SIZE". By default, all of it."""
    pe: Pe = 0
    """With `against`, whose records those are that name no PE."""


class DiffResult(Model):
    """Where two runs first part."""

    same: bool
    cause: str
    """A sentence."""
    a: Link | None = None
    """The bundle or instruction in each run, at the first element that differs."""
    b: Link | None = None
    record: Unsigned | None = None
    """With `against`, the line of the trace that differs, from 1."""
    text: str
    """All of it, as `ptosim diff` prints it."""

    def __str__(self) -> str:
        return self.text


class TraceRunRequest(Subject):
    """A run, and which of its bundles to list. Those must pass each filter that is given."""

    only_pes: Annotated[list[Pe], Field(max_length=4), from_commas] = []
    symbols: Annotated[list[Name], Field(max_length=256), from_commas] = []
    """Code that follows one of these symbols, or that loads or stores within one."""
    lines: Annotated[list[Name], Field(max_length=256), from_commas] = []
    """Each a line or a range of them: "12", "40-52"."""
    commits: bool = False
    """List every instruction, in the format of QEMU's commit trace."""
    first_step: Unsigned = 0
    """The last page's `next_step`."""
    page_size: Annotated[int, *between(1, 100_000)] = 10_000
    """A page ends once it has this many lines. It may have some thousands more."""


class TracePage(Model):
    lines: list[str]
    next_step: Unsigned | None = None
    """Where the next page begins, unless the run has ended."""
    ending: str | None = None
    """On the last page, what cut the run short, if anything did."""
