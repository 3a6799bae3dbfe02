from hypothesis import strategies as st

SCRAPS = [*' \t\n\r\\/#"-+.,e019~', "", "f ", "v ", "nan", "1e99", "9" * 30, "x" * 300, " -s ", "\ufeff", "\xa0", "é"]


@st.composite
def damaged(draw, text):
    """`text` as bytes, with a few of them replaced by scraps that mean something in OBJ and MTL files."""
    data = text.encode()
    for _ in range(draw(st.integers(1, 4))):
        start, length = draw(st.integers(0, len(data))), draw(st.integers(0, 4))
        scrap = draw(st.sampled_from(SCRAPS).map(str.encode) | st.binary(max_size=2))
        data = data[:start] + scrap + data[start + length :]
    return data
