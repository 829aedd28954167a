"""Write the .proto files and their Python stubs: in proto/, or under the one given."""

import sys
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc  # type: ignore[import-untyped]

from protogen.numbering import Numbering
from protogen.sources import sources

ROOT = Path(__file__).parents[1]


def generate(out: Path) -> int:
    numbering = Numbering((ROOT / "numbers.toml").read_text())
    package = out / "ptosim/v1"
    package.mkdir(parents=True, exist_ok=True)
    texts = {package / f"{name}.proto": text for name, text in sources(numbering)}
    for path, text in texts.items():
        path.write_text(text, "utf-8")
    (out / "numbers.toml").write_text(str(numbering))
    common = ["protoc", f"-I{out}", f"-I{files('grpc_tools') / '_proto'}"]
    stubs = f"--python_out={out}", f"--pyi_out={out}"
    status: int = protoc.main([*common, *stubs, *map(str, texts)])
    service = str(package / "simulator.proto")
    return status or protoc.main([*common, f"--grpc_python_out={out}", service])


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if sys.argv[1:] else ROOT))
