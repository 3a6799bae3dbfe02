import subprocess

import numpy as np
import pytest

from labkit.compiler.c.helpers import c_scalar
from tests import tools
from tests.compiler.programs import assert_same, random_case
from tests.virtual.cortex_m.bare import bare_elf, machine_for, to_done

# QEMU's board, with its flash and its RAM.
QEMU = {"m0": ("microbit", 0, 0x2000_0000), "m33": ("mps2-an505", 0x1000_0000, 0x3000_0000)}
SAVE = """
static uintptr_t host(uintptr_t operation, const void *arguments) {
    register uintptr_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt #0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}
static void save(const void *data, uintptr_t size) {
    uintptr_t file = host(1, (uintptr_t[]){(uintptr_t)"results", 5, 7});
    host(5, (uintptr_t[]){file, (uintptr_t)data, size});
    host(0x18, (void *)0x20026);
}
"""


@pytest.mark.parametrize("seed", range(100, 103))
@pytest.mark.parametrize("core", QEMU)
def test_one_image_gives_the_same_bits_here_and_in_qemu(core, seed, tmp_path):
    function, arguments, expected = random_case(seed, floats=seed > 100, folder=tmp_path)
    kinds = [param.type for param in function.checked_form().params]
    row = np.dtype([(f"v{place}", kind.dtype) for place, kind in enumerate(kinds)], align=True)
    rows = np.array(list(zip(*arguments, strict=True)), row)
    fields = "".join(f"{c_scalar(kind)} v{place};" for place, kind in enumerate(kinds))
    call = f"program({', '.join(f'given.rows[i].v{place}' for place in range(len(kinds)))})"
    source = f"""{function.c_source}{SAVE}
    union {{ uint8_t bytes[{rows.nbytes}]; struct {{ {fields} }} rows[{len(rows)}]; }} given = {{{{
        {", ".join(map(str, rows.tobytes()))} }}}};
    int i;
    __typeof__({call}) results[{len(rows)}];
    int main(void) {{ for (; i < {len(rows)}; i++) results[i] = {call}; done(); save(results, sizeof results); }}
    """
    board, flash, ram = QEMU[core]
    (tmp_path / "elf").write_bytes(elf := bare_elf(core, source, flash, ram))
    options = ["-M", board, "-nodefaults", "-display", "none", "-semihosting", "-kernel", "elf"]
    subprocess.run([tools.program("qemu-system-arm"), *options], cwd=tmp_path, check=True, timeout=60)

    to_done(machine := machine_for(core, elf, flash, ram))
    ours = np.frombuffer(machine.read(*machine.image.symbols["results"][:2]), row)
    theirs = np.fromfile(tmp_path / "results", row)
    assert [ours[name].tobytes() for name in row.names] == [theirs[name].tobytes() for name in row.names]
    assert_same([ours[name] for name in row.names], expected)
