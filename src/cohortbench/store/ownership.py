"""Folders that people open: which of their files the workflow wrote, and with what content.

Everything under `cells/` and `work/` is named by a hash, and so can be no one else's. Every other write and
removal goes through an `OwnedFolder`, which never overwrites or removes a file that it did not write, or that
was edited since.
"""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath

from cohortbench.errors import UserError
from cohortbench.store.writing import write_whole

MANIFESTS = ".cohortbench"
OUTDATED = "outdated"
CLASHES_SHOWN = 10
ASKED = "folder with --output"


@dataclass(frozen=True)
class Manifest:
    """Files that are written together, such as a report with its tables and figures."""

    files: dict[str, list[str]]  # each with the marks that its content may have: two while it is replaced
    basis: list[str] = field(default_factory=list)  # hashes of what they were made from
    uses: list[str] = field(
        default_factory=list
    )  # paths in the results folder that `prune` must keep for them
    replaceable: bool = True  # a run makes them again, which it does not with a model


def mark(content: bytes) -> str:
    return f"{len(content)}-{zlib.crc32(content)}"


@dataclass(frozen=True)
class OwnedFolder:
    path: Path

    def manifests(self) -> dict[str, Manifest]:
        """By kind. A damaged one vouches for nothing."""
        found = {}
        for file in sorted((self.path / MANIFESTS).glob("*.files.json")):
            try:
                found[file.name.removesuffix(".files.json")] = Manifest(**json.loads(file.read_bytes()))
            except (OSError, ValueError, TypeError):
                continue
        return found

    def record(self, kind: str, manifest: Manifest | None) -> None:
        file = self.path / MANIFESTS / f"{kind}.files.json"
        if manifest is None:
            file.unlink(missing_ok=True)
        else:
            write_whole(file, json.dumps(asdict(manifest)))

    def untouched(self, kind: str) -> list[str]:
        """The files of a kind that are still as they were written."""
        listed = self.manifests().get(kind, Manifest({})).files
        return [name for name, marks in listed.items() if self._mark(name) in marks]

    def clashes(self, kind: str, names: Iterable[str]) -> list[str]:
        """A sentence for each file that stands in the way of writing these, or those of last time."""
        listed, found = self.manifests().get(kind, Manifest({})).files, []
        for name in dict.fromkeys([*names, *listed]):
            path = self.path / name
            if above := next((each for each in path.parents if _exists(each) and not each.is_dir()), None):
                found.append(f"{above} is a file, where cohortbench needs a folder.")
            elif _exists(path) and self._mark(name) not in listed.get(name, ()):
                whose = (
                    "edited since cohortbench wrote it" if name in listed else "not written by cohortbench"
                )
                found.append(f"{path} was {whose}.")
        return found

    def publish(
        self, kind: str, contents: Mapping[str, bytes], manifest: Manifest | None = None
    ) -> list[Path]:
        """Replace the files of a kind; none of them, if one clashes. `manifest` has all but their marks."""
        refuse(self.clashes(kind, contents))
        earlier = self.manifests().get(kind, Manifest({}))
        new = replace(
            manifest or Manifest({}), files={name: [mark(content)] for name, content in contents.items()}
        )
        # A kill between two writes must leave no file that looks like the user's.
        either = {
            name: [*earlier.files.get(name, ()), *new.files.get(name, ())]
            for name in earlier.files | new.files
        }
        self.record(kind, replace(earlier, files=either))
        for name, content in contents.items():
            write_whole(self.path / name, content)
        for name in set(self.untouched(kind)) - set(contents):
            remove(self.path / name, self.path)
        self.record(kind, new)
        self.withdraw(f"{OUTDATED} {kind}")
        return [self.path / name for name in contents]

    def publish_asked(self, kind: str, files: Mapping[str, bytes]) -> list[Path]:
        """Into a folder that the user named with --output."""
        refuse(self.clashes(kind, files), ASKED)
        return self.publish(kind, files)

    def withdraw(self, kind: str) -> None:
        for name in self.untouched(kind):
            remove(self.path / name, self.path)
        self.record(kind, None)

    def set_aside(self, current: Collection[str]) -> None:
        """Move what was made from anything but the `current` hashes into `outdated/`."""
        for kind, manifest in self.manifests().items():
            if kind.startswith(OUTDATED) or set(manifest.basis) <= set(current):
                continue
            contents = {name: (self.path / name).read_bytes() for name in self.untouched(kind)}
            if manifest.replaceable:
                self.publish(
                    f"{OUTDATED} {kind}", {f"{OUTDATED}/{name}": each for name, each in contents.items()}
                )
            else:  # under a name of its own, and from now on the user's
                for name, content in contents.items():
                    named = PurePosixPath(name)
                    write_whole(self.path / OUTDATED / f"{named.stem}-{mark(content)}{named.suffix}", content)
            self.withdraw(kind)

    def _mark(self, name: str) -> str | None:
        path = self.path / name
        inside = ".." not in name.split("/") and not name.startswith("/")
        return mark(path.read_bytes()) if inside and path.is_file() and not path.is_symlink() else None


def refuse(clashes: list[str], elsewhere: str = "`results` folder") -> None:
    if clashes := list(dict.fromkeys(clashes)):
        more = [f"... and {len(clashes) - CLASHES_SHOWN:,} more."] * (len(clashes) > CLASHES_SHOWN)
        which = "it" if len(clashes) == 1 else "them"
        fix = f"Nothing was overwritten. Move, rename or delete {which}, or choose another {elsewhere}."
        raise UserError("\n".join([*clashes[:CLASHES_SHOWN], *more, fix]))


def remove(path: Path, top: Path) -> None:
    """A file, and the folders below `top` that it leaves empty."""
    path.unlink()
    for folder in path.parents:
        if folder == top or folder.is_symlink() or any(folder.iterdir()):
            return
        folder.rmdir()


def _exists(path: Path) -> bool:
    return path.is_symlink() or path.exists()
