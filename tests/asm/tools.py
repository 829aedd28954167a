"""The assembler for the default revision."""

from ptosim.engine import asm, loader
from ptosim.engine.revisions import DEFAULT

decode = DEFAULT.encodings.decode


def read(text, file="<input>", **options):
    return asm.read(text, DEFAULT, file, **options)


def assemble(text, file="<input>"):
    return asm.assemble(text, DEFAULT, file)


def disassemble(words, dialect=asm.Dialect.v5):
    return asm.disassemble(words, DEFAULT, dialect)


def words(text):
    """In hex. A bar stands for the end of a line."""
    return " ".join(str(word)[2:] for word in assemble(text.replace("|", "\n")))


def load(text, **options):
    return loader.load(text.encode(), "k.s", DEFAULT, **options)


def memory(image, address, size):
    data = bytearray(size)
    for segment in image.segments:
        for offset in range(size):
            if 0 <= (at := address + offset - segment.address) < len(segment.data):
                data[offset] = segment.data[at]
    return bytes(data)


def content(image, symbol):
    return memory(image, *image.symbols[symbol][:2])
