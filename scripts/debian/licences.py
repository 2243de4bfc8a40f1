"""Prints the licence of each crate that goes into the binary. Crates with the same text share one entry."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

NAMES = ("licen", "copying", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates: defaultdict[str, list[str]] = defaultdict(list)
    for package in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        if package["source"] is None or (package["name"], f"v{package['version']}") not in linked:
            continue
        # At any depth, for the C libraries that a crate carries.
        files = [
            path for path in Path(package["manifest_path"]).parent.rglob("*") if path.name.lower().startswith(NAMES)
        ]
        texts = {path.read_text(errors="replace") for path in files if path.is_file() and path.suffix != ".cmake"}
        for text in texts or {"These crates carry no licence file."}:
            crates[text].append(f"{package['name']} {package['version']} ({package['license']})")
    for text, names in sorted(crates.items(), key=lambda entry: (entry[1], entry[0])):
        print("=" * 80, *names, "=" * 80, text, sep="\n")


if __name__ == "__main__":
    main()
