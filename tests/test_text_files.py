import pytest
from hypothesis import given
from hypothesis import strategies as st

from labkit.errors import LabkitError
from labkit.text_files import read_text

line = st.text(st.characters(exclude_categories=["Cc", "Cf", "Cs", "Cn"]), max_size=8)


@given(st.lists(line), st.sampled_from(["utf-8", "utf-8-sig"]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_encoding_and_line_ends_change_nothing(tmp_path_factory, lines, encoding, end):
    file = tmp_path_factory.getbasetemp() / "text.txt"
    file.write_bytes(end.join(lines).encode(encoding))
    assert read_text(file, 1) == "\n".join(lines)


def test_a_byte_of_an_old_code_page_spoils_only_itself(tmp_path):
    (tmp_path / "a").write_bytes("# Würfel\nv 1".encode("cp1252"))
    assert read_text(tmp_path / "a", 1) == "# W\ufffdrfel\nv 1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\3\4\0\0", "not a text file"),
        ("#".encode("utf-16"), "UTF-16"),
        (b"a" * 1_000_001, "over the limit of 1 MB"),
        (None, "cannot be read"),
    ],
    ids=["spreadsheet", "utf-16", "large", "missing"],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    if content:
        (tmp_path / "a").write_bytes(content)
    with pytest.raises(LabkitError, match=cause):
        read_text(tmp_path / "a", 1)
