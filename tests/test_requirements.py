import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
ALLOWED = {requirement.name: requirement.specifier for requirement in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    ("name", "version"), {"jupyter-server": "2.19", "jupyter-client": "8.8", "ipykernel": "7.2"}.items()
)
def test_no_jupyter_part_is_too_old_to_encrypt_a_kernels_sockets(name, version):
    assert version not in ALLOWED[name]


@pytest.mark.parametrize("name", ["unicorn", "pyelftools"])
def test_a_library_whose_private_parts_we_use_has_an_upper_bound(name):
    assert "99" not in ALLOWED[name]
