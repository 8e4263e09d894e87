"""The check of the source's layers finds each kind of fault."""

import pytest

from harness.programs import ROOT, attempt


@pytest.mark.parametrize(
    ("includes", "complaint"),
    [
        ({"src/db/a.cpp": "venn/engine/b.h"}, "db may not include venn/engine/b.h"),
        ({"src/core/ids/a.cpp": "venn/core/strings/b.h"}, "core/ids may not include"),
        ({"src/commands/a.cpp": "asio/post.hpp"}, "commands may not include asio"),
        ({"src/db/a.cpp": "venn/db/b.h", "include/venn/db/b.h": "venn/db/a.h"}, "each other"),
        ({"src/stray/a.cpp": "vector"}, "is in no layer"),
        ({"src/db/a.cpp": "venn/db/a.h", "include/venn/db/a.h": "venn/core/set/b.h"}, None),
    ],
)
def test_includes(tmp_path, includes, complaint):
    for name, header in includes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{header}"\n')
    result = attempt(ROOT / "scripts/check-layers", tmp_path)
    assert result.returncode == (1 if complaint else 0)
    assert (complaint or "lines") in result.stdout
