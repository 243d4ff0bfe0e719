"""Atomic writes."""

from __future__ import annotations

import os


def write(files: dict[str, bytes], mode: int | None = None) -> None:
    """Replace each file whole. All are on disk before the first is replaced, so a full disk changes none."""
    drafts = {path: f"{path}.{os.getpid()}.tmp" for path in files}
    try:
        for path, draft in drafts.items():
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with open(draft, "wb") as stream:
                stream.write(files[path])
            if mode or os.path.exists(path):
                os.chmod(draft, mode or os.stat(path).st_mode)
        for path, draft in drafts.items():
            os.replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            os.unlink(draft)
