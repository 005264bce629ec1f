"""The table and the chart that the README and docs/performance.md show."""

import html
import json
import statistics
import subprocess
import textwrap
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The peers' packages and colours.
PEERS = {
    "XNNPACK": ("ai-edge-litert", "#e69f00"),
    "OpenVINO": ("openvino", "#56b4e9"),
    "ONNX Runtime": ("onnxruntime", "#cc79a7"),
}
BEGIN, END = "<!-- ./dev bench writes from here -->\n", "<!-- to here -->\n"


@dataclass
class Row:
    model: str
    seconds: float
    peer_seconds: dict[str, float]
    compile_seconds: float

    def ratio(self, peer: str) -> float:
        return self.peer_seconds[peer] / self.seconds


def describe_cpu() -> str:
    entries = json.loads(subprocess.check_output(["lscpu", "--json"]))["lscpu"]
    fields = {entry["field"]: entry["data"] for entry in entries}
    flags = fields.get("Flags:", "").split()
    notable = ["avx2", "avx512bw", "avx_vnni", "avx512_vnni", "amx_int8", "asimddp"]
    return f"{fields['Model name:']} ({', '.join(flag for flag in notable if flag in flags)})"


def summarize(rows: list[Row]) -> str:
    means = ", ".join(
        f"{statistics.geometric_mean(row.ratio(peer) for row in rows):.2f} times as fast as {peer}"
        for peer in PEERS
    )
    text = (
        f"On {len(rows)} int8 models quant-opt gives the reference kernels' bytes, and is {means} "
        f"(geometric means, one thread). The CPU is {describe_cpu()}."
    )
    return textwrap.fill(text, 100) + "\n"


def tabulate(rows: list[Row], peaks: dict[str, float]) -> str:
    lines = [
        f"| Model | quant-opt, µs | {' | '.join(PEERS)} | Compile, s |",
        "|---|" + "---:|" * (len(PEERS) + 2),
    ]
    for row in rows:
        cells = [f"{row.peer_seconds[peer] * 1e6:,.0f} ({row.ratio(peer):.2f}x)" for peer in PEERS]
        cells = [row.model, f"{row.seconds * 1e6:,.0f}", *cells, f"{row.compile_seconds:.1f}"]
        lines.append(f"| {' | '.join(cells)} |")
    versions = ", ".join(f"`{package}` {version(package)}" for package, _ in PEERS.values())
    lines += ["", f"The peers are {versions}.", "", "| One core's peak | GMAC/s |", "|---|---:|"]
    lines += [f"| {name} | {rate:.0f} |" for name, rate in peaks.items()]
    return "\n".join(lines) + "\n"


def draw(rows: list[Row]) -> str:
    """Each runtime's speed as a share of ours."""
    colours = {"quant-opt": "#009e73"} | {peer: colour for peer, (_, colour) in PEERS.items()}
    left, width, bar, top = 130, 480, 11, 56
    group = bar * (len(colours) + 1)
    unit = width / max(1, *(1 / row.ratio(peer) for row in rows for peer in PEERS))
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="18" font-weight="bold">Speed relative to quant-opt</text>',
    ]
    for i, (name, colour) in enumerate(colours.items()):
        parts.append(f'<rect x="{left + 115 * i}" y="29" width="10" height="10" fill="{colour}"/>')
        parts.append(f'<text x="{left + 115 * i + 14}" y="38">{name}</text>')
    for i, row in enumerate(rows):
        label = f'x="{left - 8}" y="{top + group * i + 2 * bar + 4}" text-anchor="end"'
        parts.append(f"<text {label}>{html.escape(row.model)}</text>")
        for j, (name, colour) in enumerate(colours.items()):
            speed = 1 / row.ratio(name) if name in PEERS else 1
            y, length = top + group * i + bar * j, round(speed * unit)
            parts += [
                f'<rect x="{left}" y="{y}" width="{length}" height="{bar - 1}" fill="{colour}"/>',
                f'<text x="{left + length + 4}" y="{y + bar - 2}" font-size="9">{speed:.2f}</text>',
            ]
    size = f'width="{left + width + 40}" height="{top + group * len(rows)}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>"]) + "\n"


def replace_section(page: Path, text: str) -> None:
    before, rest = page.read_text("utf-8").split(BEGIN)
    page.write_text(before + BEGIN + text + END + rest.split(END)[1], "utf-8")


def publish(rows: list[Row], peaks: dict[str, float]) -> None:
    summary, table = summarize(rows), tabulate(rows, peaks)
    print(summary, table, sep="\n")
    (ROOT / "docs/speed.svg").write_text(draw(rows), "utf-8")
    replace_section(ROOT / "README.md", f"{summary}\n![Speed by model](docs/speed.svg)\n")
    replace_section(ROOT / "docs/performance.md", f"{summary}\n{table}")
