"""Makes the man pages from the programs' help and the manual, so that nothing is written twice.

usage: manpages.py BIN_DIR DOCS_DIR MAN_DIR VERSION
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"```.*?\n(.*?)```|((?:^[^\n]+\n?)+)", re.S | re.M)


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    text = re.sub(r"[^\x00-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text)
    return re.sub(r"(?m)^(?=[.'])", r"\\&", text)


def inline(markdown: str) -> str:
    text = escaped(re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", " ".join(markdown.replace(r"\|", "|").split())))
    text = re.sub(r"\S{40,}", lambda word: re.sub(r"(?<=\w[./])(?=\w)", r"\\:", word[0]), text)  # where a host may break
    marks = r"`([^`]*)`|\*\*([^*]*)\*\*|\*(\w[^*`]*)\*"
    return re.sub(marks, lambda found: rf"\fI{found[3]}\fR" if found[3] else rf"\fB{found[1] or found[2]}\fR", text)


def literal(text: str) -> str:
    return f".PP\n.RS 4\n.nf\n{escaped(text.rstrip())}\n.fi\n.RE"


def table(block: str) -> Iterator[str]:
    """Each row becomes a tagged paragraph, which reads well at any width."""
    head, _, *rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in block.splitlines()]
    for tag, *cells in rows:
        named = [f"{name.strip()}: {cell}" if len(cells) > 1 else cell for name, cell in zip(head[1:], cells) if cell.strip()]
        yield f".TP\n{inline(tag)}\n" + "\n.br\n".join(map(inline, named))


def from_markdown(page: Path) -> Iterator[str]:
    for code, block in BLOCK.findall(page.read_text()):
        if code:
            yield literal(code)
        elif block.startswith("!["):
            continue
        elif block.startswith("# "):
            yield f".SH {inline(block[2:].upper())}"
        elif block.startswith("#"):
            yield f".SS {inline(block.lstrip('#'))}"
        elif block.startswith("    "):
            yield literal(textwrap.dedent(block))
        elif block.startswith("|"):
            yield from table(block)
        elif re.match(r"(-|\d+\.) ", block):
            for mark, item in re.findall(r"(?ms)^(-|\d+\.) (.*?)(?=^\S|\Z)", block):
                yield ".IP {} 3\n{}".format(r"\(bu" if mark == "-" else mark, inline(item))
        else:
            yield f".PP\n{inline(block)}"


def main(bin_dir: Path, docs: Path, out: Path, version: str) -> None:
    def help_of(program: str, *arguments: str) -> str:
        return subprocess.check_output([bin_dir / program, *arguments, "--help"], text=True)

    def synopsis(*command: str) -> list[str]:
        return [".SH SYNOPSIS", literal(help_of(*command))]

    def pages(*names: str) -> list[str]:
        return [part for name in names for part in from_markdown(docs / f"{name}.md")]

    commands = re.findall(r"(?m)^  ([a-z]+)  ", help_of("custody").partition("Commands:")[2].partition("\n\n")[0])
    rules = [f"rules/{page.stem}" for page in sorted((docs / "rules").glob("*.md"))]
    helps = [f".SS {command}\n{literal(help_of('custody', command))}" for command in commands]
    manual = {
        "custody.1": (
            "refuse git pushes that would harm a Kubernetes cluster",
            [*synopsis("custody"), *pages("daily-use", "history", "pull-requests"), ".SH COMMANDS", *helps],
        ),
        "custody.yaml.5": (
            "custody's configuration",
            pages("reference/configuration", "policy", "reference/remotes", "reference/cluster", "limits"),
        ),
        "custody-glossary.7": ("the words that custody uses", pages("glossary")),
        "custody-rules.7": ("what custody refuses, and what to do then", pages("rules", "moving", *rules)),
        "custody-owners.7": (
            "what Flux, Helm, ResourceSets, Argo CD and kpt apply and delete",
            pages("reference/rendering", "helm", "resourcesets", "argocd", "kpt"),
        ),
        "custody-formats.7": ("custody's JSON, SQL views, logs, metrics and alerts", pages("reference/formats")),
        "custody-hook.8": ("the git hook that judges a push", synopsis("custody-hook") + pages("install")),
        "custody-mirrord.8": ("send accepted commits to mirrors", synopsis("custody-mirrord") + pages("operations", "mirrors")),
        "custody-fetcher.8": ("fetch the Helm charts that the config allows", synopsis("custody-fetcher") + pages("charts")),
        "custody-web.8": ("show pushes, history and owners in a browser", synopsis("custody", "web") + pages("web")),
    }
    for file, (summary, body) in manual.items():
        name, _, section = file.rpartition(".")
        others = ", ".join(r"\fB{}\fR({})".format(*escaped(other).rsplit(".", 1)) for other in manual if other != file)
        title = f'.TH {escaped(name.upper())} {section} "" "custody {version}"'
        # No hyphens in keys and options, and no stretched lines around long URLs.
        head = [title, ".nh", ".ad l", ".SH NAME", rf"{escaped(name)} \- {summary}"]
        directory = out / f"man{section}"
        directory.mkdir(parents=True, exist_ok=True)
        (directory / file).write_text("\n".join([*head, *body, ".SH SEE ALSO", others]) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
